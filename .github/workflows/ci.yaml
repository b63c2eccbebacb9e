name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      matrix:
        include:
          - { node: "20.19", kubernetes: "1.30.3" }
          - { node: "24" }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ~/.cache/chandler
          key: toolchain-${{ runner.os }}-${{ hashFiles('src/dev/toolchain.json') }}
      - name: Use the oldest supported Kubernetes
        if: matrix.kubernetes
        env:
          VERSION: ${{ matrix.kubernetes }}
        run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/oldest" --override-channels --channel conda-forge \
            "kubernetes-server=$VERSION" "kubernetes-client=$VERSION"
          echo "KUBEBUILDER_ASSETS=$RUNNER_TEMP/oldest/bin" >> "$GITHUB_ENV"
      - run: .ci/run
