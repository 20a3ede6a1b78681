# The baseline: a gateway that exports each message by itself, with the default gzip and no kube_stall.
receivers:
  kafka:
    brokers: ["${env:KAFKA_BROKER:-localhost:9092}"]
    logs: {topics: [kube-apiserver-logs]}
    group_id: klogtrace
    initial_offset: earliest
    message_marking: {after: true, on_permanent_error: true}
    error_backoff: {enabled: true, initial_interval: 500ms, max_interval: 5s, multiplier: 2, max_elapsed_time: 0s}

processors:
  memory_limiter: {check_interval: 1s, limit_mib: 800}
  kube_request:

connectors:
  klog:

exporters:
  otlp_http/tempo:
    endpoint: ${env:TEMPO_URL:-http://localhost:4318}
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}
  otlp_http/loki:
    endpoint: ${env:LOKI_URL:-http://localhost:3100/otlp}
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}

service:
  telemetry:
    metrics: {readers: [{pull: {exporter: {prometheus: {host: 127.0.0.1, port: "${env:OWN_METRICS_PORT}"}}}}]}
  pipelines:
    logs/kafka: {receivers: [kafka], processors: [memory_limiter], exporters: [klog]}
    traces: {receivers: [klog], processors: [kube_request], exporters: [otlp_http/tempo]}
    logs: {receivers: [klog], processors: [kube_request], exporters: [otlp_http/loki]}
