# From the repository's root: docker build -f docker/Dockerfile -t tickd .

# It needs Rust, a C compiler (for mimalloc, ring and zstd) and a static C library.
ARG BUILD_IMAGE=docker.io/library/rust:1.95-slim-bookworm
# It needs nothing.
ARG RUNTIME_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
# Cargo goes by file times, which COPY keeps: untouched, an older file would count as built already.
# With --target, the flags are kept from procedural macros, which cannot be static.
RUN --mount=type=cache,id=tickd-cargo,target=/cache,sharing=locked \
    find . -type f -exec touch {} + \
    && target=$(rustc --print host-tuple) \
    && CARGO_HOME=/cache/home RUSTFLAGS="-C target-feature=+crt-static" \
       cargo build --release --locked --package tickd --target "$target" --target-dir /cache/target \
    && install -D "/cache/target/$target/release/tickd" /image/usr/local/bin/tickd
# A static C library cannot load name services, so it is held to the two that it has built in.
RUN install -D -m 644 LICENSE /image/usr/share/doc/tickd/LICENSE \
    && mkdir -m 1777 /image/tmp \
    && mkdir /image/etc /data \
    && echo "hosts: files dns" >/image/etc/nsswitch.conf

FROM ${RUNTIME_IMAGE}
COPY --from=build /image/ /
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /data /data
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENV TICKD_LISTEN=0.0.0.0:50051 \
    TICKD_GENERATE_TOKEN=1 \
    TICKD_STATE_DIR=/data/state \
    TICKD_RECORD_DIR=/data/recordings
VOLUME /data
WORKDIR /data
EXPOSE 50051
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m CMD ["/usr/local/bin/tickd", "health"]
ENTRYPOINT ["/usr/local/bin/tickd"]
CMD ["serve"]
