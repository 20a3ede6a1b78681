# The samples, shifted to now, in Jaeger (http://localhost:16686) and in Tempo and Loki behind Grafana (http://localhost:3000).
#   docker compose -f deploy/compose/compose.yaml up --build
# With LOG_DIR set, "--profile live" also tails the *.log files there into Tempo and Loki.
name: klogtrace
services:
  samples:
    build: &build {context: ../.., dockerfile: deploy/Dockerfile}
    entrypoint: [/usr/local/bin/klogtrace, convert, --shift-to-now]
    command:
      - --otlp=http://loki:3100/otlp/v1/logs
      - --otlp=http://tempo:4318/v1/traces
      - --otlp=http://jaeger:4318/v1/traces
      - /samples/etcd-stall-loses-leases.txt
      - /samples/short-stalls-and-failing-webhook.txt
    volumes: ["../../testdata/samples:/samples:ro"]
    depends_on: [jaeger, tempo, loki]
    restart: on-failure:20 # until the back ends listen

  collector:
    profiles: [live]
    build: *build
    command: [--config=/etc/klogtrace/tempo-loki.yaml]
    environment: {LOG_FILES: /logs/*.log, TEMPO_URL: "http://tempo:4318", LOKI_URL: "http://loki:3100/otlp", GOMEMLIMIT: 160MiB}
    volumes: ["${LOG_DIR:-.}:/logs:ro", "state:/var/lib/klogtrace"]

  jaeger:
    image: jaegertracing/jaeger:2.12.0
    command: [--config=/etc/jaeger.yaml]
    volumes: ["./jaeger.yaml:/etc/jaeger.yaml:ro"]
    ports: ["127.0.0.1:16686:16686"]

  tempo:
    image: grafana/tempo:2.9.0
    command: [-config.file=/etc/tempo.yaml]
    volumes: ["./tempo.yaml:/etc/tempo.yaml:ro"]

  loki:
    image: grafana/loki:3.5.7
    command: [-config.file=/etc/loki.yaml]
    volumes: ["./loki.yaml:/etc/loki.yaml:ro"]

  grafana:
    image: grafana/grafana:12.2.0
    environment: {GF_AUTH_ANONYMOUS_ENABLED: "true", GF_AUTH_ANONYMOUS_ORG_ROLE: Editor}
    volumes: ["./datasources.yaml:/etc/grafana/provisioning/datasources/klogtrace.yaml:ro"]
    ports: ["127.0.0.1:3000:3000"]

volumes:
  state:
