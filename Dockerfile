ARG NODE_IMAGE=node:24-bookworm-slim
ARG MAMBA_IMAGE=mambaorg/micromamba:2
# OpenTofu's own image, which has nothing but the program.
ARG TOFU_IMAGE=ghcr.io/opentofu/opentofu:1.12.6-minimal

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY scripts/build.mjs scripts/launcher.cjs scripts/notices.mjs scripts/
COPY src src
RUN node scripts/build.mjs

FROM ${TOFU_IMAGE} AS tofu

# The same static build that the tests run; see src/dev/toolchain.json.
FROM ${MAMBA_IMAGE} AS providers
USER root
RUN micromamba create --yes --prefix /tofu --override-channels --channel conda-forge \
      --no-deps terraform-provider-random=3.9.0 \
    && mv /tofu/plugins/registry.terraform.io /tofu/plugins/registry.opentofu.org

# Likewise. Both are static.
FROM ${MAMBA_IMAGE} AS renderers
USER root
RUN micromamba create --yes --prefix /renderers --override-channels --channel conda-forge \
      --no-deps kubernetes-helm=4.2.0 kustomize=5.8.1

FROM ${NODE_IMAGE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 65532 chandler \
    && useradd --uid 65532 --gid 65532 --home-dir /tmp --no-create-home chandler
COPY --from=tofu /usr/local/bin/tofu /usr/local/bin/
COPY --from=renderers /renderers/bin/helm /renderers/bin/kustomize /usr/local/bin/
COPY --from=providers /tofu/plugins /opt/chandler/plugins
COPY --from=build /src/dist /opt/chandler/dist
RUN ln -s /opt/chandler/dist/chandler.js /usr/local/bin/chandler \
    && ln -s /opt/chandler/dist/clever-kubernetes-operator.js /usr/local/bin/clever-kubernetes-operator

# SimpleResource takes its provider from here, and so needs no network.
ENV CHANDLER_TERRAFORM_PLUGINS=/opt/chandler/plugins
# Large Buffers go back to the system as they are freed; see src/net/memory-budget.ts.
ENV MALLOC_MMAP_THRESHOLD_=131072
USER 65532:65532
ENTRYPOINT ["chandler"]
CMD ["run"]
