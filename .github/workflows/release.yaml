name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yaml

  release:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: "24"
          cache: npm
      - uses: azure/setup-helm@v4
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}

      - name: Name the image
        run: |
          echo "REPOSITORY=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
          echo "VERSION=${GITHUB_REF_NAME#v}" >> "$GITHUB_ENV"
      - name: Build the package, the chart and the manifests
        run: scripts/package-release "$GITHUB_REF_NAME" "$REPOSITORY" .build/release
      - name: Build and push the image
        uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          sbom: true
          tags: ${{ env.REPOSITORY }}:${{ env.VERSION }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
      - name: Push the chart
        run: helm push ".build/release/chandler-chart-$VERSION.tgz" "oci://$REPOSITORY/charts"
      - name: Publish the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd .build/release
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- * ../SHA256SUMS
