# One of a consumer group that turns the fleet's logs into spans for Tempo and logs for Loki, and serves stall metrics. Run as many as needed.
receivers:
  kafka: &kafka
    brokers: ["${env:KAFKA_BROKER:-localhost:9092}"]
    logs: {topics: [kube-apiserver-logs]}
    group_id: klogtrace
    initial_offset: earliest
    # The broker waits up to 250 ms for this much. Without it, a steady flow costs a fetch and an export for every few messages.
    min_fetch_size: 262_144
    message_marking: {after: true, on_permanent_error: true}
    error_backoff: {enabled: true, initial_interval: 500ms, max_interval: 5s, multiplier: 2, max_elapsed_time: 0s}
    partition_processing: {independent: true}
  # The analysis has a group of its own, so that no back end can hold it up.
  kafka/analysis:
    <<: *kafka
    group_id: klogtrace-analysis
    # No partition can block it. Small fetches keep them abreast in a backlog, and save memory.
    partition_processing: {independent: false}
    max_partition_fetch_size: 65_536

processors:
  memory_limiter: {check_interval: 1s, limit_percentage: 80, spike_limit_percentage: 15}
  # Joins the messages that different partitions have in hand, and each waits for the answer. So flush_timeout bounds a partition's rate.
  # It must have no max_size, since klog would not know the retry of a message that was cut in two.
  queue_batch/join:
    wait_for_result: true
    queue_size: 1000
    num_consumers: 4
    batch: {flush_timeout: 1ms, sizer: bytes, min_size: 100_000}
  # Undoes transform/key_by_cluster of kafka-agent.yaml.
  transform/resource:
    error_mode: ignore
    log_statements:
      - context: scope
        statements:
          - merge_maps(resource.attributes, scope.attributes, "upsert")
          - keep_keys(scope.attributes, [])
  kube_request:
  # Cuts what is too large for one request.
  queue_batch:
    wait_for_result: true
    num_consumers: 4
    batch: {sizer: bytes, min_size: 1, max_size: 3_000_000}

connectors:
  klog:
  klog/analysis:
  kube_stall: {own_streams: true} # Loki refuses a line that is an hour behind its stream

# Kafka is the queue: an offset is committed only once the back ends have taken what came of it.
exporters:
  otlp_http/tempo:
    endpoint: ${env:TEMPO_URL:-http://localhost:4318}
    compression: ${env:SPAN_COMPRESSION:-zstd}
    compression_params: {level: 1}
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}
  otlp_http/loki:
    endpoint: ${env:LOKI_URL:-http://localhost:3100/otlp}
    compression: ${env:LOG_COMPRESSION:-gzip} # zstd costs less, but an older Loki refuses it
    compression_params: {level: 1}
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}
  prometheus: {endpoint: "${env:LISTEN_HOST:-localhost}:${env:METRICS_PORT:-8889}"}

service:
  telemetry:
    metrics: {readers: [{pull: {exporter: {prometheus: {host: "${env:LISTEN_HOST:-localhost}", port: "${env:OWN_METRICS_PORT:-8888}"}}}}]}
  pipelines:
    logs/kafka: {receivers: [kafka], processors: [memory_limiter, queue_batch/join, transform/resource], exporters: [klog]}
    traces: {receivers: [klog], processors: [kube_request, queue_batch], exporters: [otlp_http/tempo]}
    logs: {receivers: [klog], processors: [kube_request, queue_batch], exporters: [otlp_http/loki]}
    logs/kafka-analysis: {receivers: [kafka/analysis], processors: [memory_limiter, transform/resource], exporters: [klog/analysis]}
    traces/analysis: {receivers: [klog/analysis], exporters: [kube_stall]}
    logs/analysis: {receivers: [klog/analysis], exporters: [kube_stall]}
    traces/stalls: {receivers: [kube_stall], exporters: [otlp_http/tempo]}
    logs/stalls: {receivers: [kube_stall], exporters: [otlp_http/loki]}
    metrics/stalls: {receivers: [kube_stall], exporters: [prometheus]}
