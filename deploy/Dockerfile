# From the repository's root:
#   docker build -f deploy/Dockerfile --target slim -t qamesh-slim .
#   docker build -f deploy/Dockerfile --target browser -t qamesh-browser .
# Neither holds a setting, and both write only to /tmp and /data.

FROM node:24-bookworm-slim AS node
FROM --platform=$BUILDPLATFORM node:24-bookworm-slim AS builder-node

FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS source
ENV CGO_ENABLED=0 GOWORK=off
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download

FROM source AS binary
ARG TARGETARCH
COPY . .
RUN --mount=type=cache,target=/cache \
    GOCACHE=/cache GOARCH=$TARGETARCH go build -trimpath -o /out/qamesh ./cmd/qamesh

# Playwright's driver and axe-core are JavaScript, so one fetch serves every platform.
FROM source AS scripts
COPY --from=builder-node /usr/local /usr/local
COPY libs/toolchain libs/toolchain
COPY deploy/fetch deploy/fetch
RUN XDG_CACHE_HOME=/out GOCACHE=/tmp/go go run ./deploy/fetch && chmod -R a+rX /out

FROM debian:bookworm-slim AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tesseract-ocr tini wget \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 qamesh \
    && useradd --uid 10001 --gid 10001 --home-dir /tmp --no-create-home --shell /usr/sbin/nologin qamesh \
    && install -d -o 10001 -g 10001 /data
ENV HOME=/tmp
WORKDIR /data
# Not tini -g: a SIGTERM for the whole group would stop the driver before the evidence is saved.
ENTRYPOINT ["tini", "--", "qamesh"]

FROM base AS slim
COPY --from=binary /out/qamesh /usr/local/bin/
USER 10001:10001

FROM base AS browser
# The link leaves fontconfig somewhere to write, or each browser could scan the fonts anew.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell ffmpeg \
        fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
    && rm -rf /var/lib/apt/lists/* \
    && mkdir /opt/cache && ln -s /tmp /opt/cache/fontconfig
ENV XDG_CACHE_HOME=/opt/cache
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=scripts /out/qamesh /opt/cache/qamesh
COPY --from=binary /out/qamesh /usr/local/bin/
USER 10001:10001
CMD ["serve", "--listen", "0.0.0.0:8080"]
