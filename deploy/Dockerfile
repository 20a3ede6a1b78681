# From the repository's top: docker build -f deploy/Dockerfile -t klogtrace .
# "make release" builds the same image with no container engine: keep tools/image in step with this file.
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN make build && mkdir -p /out/tmp /out/var/lib/klogtrace

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=10001:10001 /out/ /
COPY --from=build /src/bin/ /usr/local/bin/
COPY config/ /etc/klogtrace/
USER 10001:10001
ENTRYPOINT ["/usr/local/bin/otelcol-klogtrace"]
CMD ["--config=/etc/klogtrace/jaeger.yaml"]
