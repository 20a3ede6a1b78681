# Tails the logs of a control-plane node. Spans and incidents go to Jaeger; metrics are served to Prometheus.
extensions:
  file_storage: {directory: "${env:STATE_DIR:-/var/lib/klogtrace}", create_directory: true, recreate: true, fsync: true}
  health_check: {endpoint: "${env:LISTEN_HOST:-localhost}:${env:HEALTH_PORT:-13133}"}

receivers:
  kube_apiserver_log:
    include:
      - ${env:LOG_FILES:-/var/log/pods/kube-system_kube-apiserver-*/kube-apiserver/*.log*}
      - ${env:AUDIT_FILES:-/var/log/kubernetes/**/*audit*.log*}
      - ${env:POD_LOGS:-/var/log/pods}/kube-system_{etcd,kube-scheduler,kube-controller-manager}-*/*/*.log*
    audit_events: ${env:AUDIT_EVENTS:-brief}
    exclude: ["/**/*.tmp"] # the kubelet's half-written gzip
    storage: file_storage
    migrate_from: ${env:STATE_DIR:-/var/lib/klogtrace}
    # The log files are the queue. Set a size if they rotate away sooner than an outage ends.
    queue: {size: "${env:QUEUE_SIZE:-0}", consumers: 4}
    resource: {host.name: "${env:NODE_NAME:-}", k8s.cluster.name: "${env:CLUSTER_NAME:-}"}
  # The analysis reads the same files at its own pace, so that no back end can hold it up.
  kube_apiserver_log/analysis: {follows: kube_apiserver_log}

processors:
  memory_limiter: {check_interval: 1s, limit_mib: 200}
  kube_request:
  # Jaeger warns of a span that has no length, so "timed out" gets a nanosecond.
  transform/instants:
    error_mode: ignore
    trace_statements:
      - set(span.start_time_unix_nano, span.end_time_unix_nano - 1) where span.attributes["kube.trace.item"] == "timeout"

connectors:
  kube_stall:
    max_held_mib: 60 # which keeps a backlog under the limiter
    storage: file_storage

# The receiver and kube_stall retry by themselves. An exporter's own queue would drop what gets a 401 or a 500.
exporters:
  otlp_http/jaeger:
    endpoint: ${env:JAEGER_URL:-http://localhost:4318}
    compression: ${env:SPAN_COMPRESSION:-zstd}
    compression_params: {level: 1}
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}
  prometheus: {endpoint: "${env:LISTEN_HOST:-localhost}:${env:METRICS_PORT:-8889}"}

service:
  extensions: [file_storage, health_check]
  telemetry:
    metrics: {readers: [{pull: {exporter: {prometheus: {host: "${env:LISTEN_HOST:-localhost}", port: "${env:OWN_METRICS_PORT:-8888}"}}}}]}
  pipelines:
    traces: {receivers: [kube_apiserver_log], processors: [memory_limiter, kube_request, transform/instants], exporters: [otlp_http/jaeger]}
    traces/analysis: {receivers: [kube_apiserver_log/analysis], processors: [memory_limiter], exporters: [kube_stall]}
    logs/analysis: {receivers: [kube_apiserver_log/analysis], processors: [memory_limiter], exporters: [kube_stall]}
    traces/stalls: {receivers: [kube_stall], exporters: [otlp_http/jaeger]}
    metrics/stalls: {receivers: [kube_stall], exporters: [prometheus]}
