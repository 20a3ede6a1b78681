# Ships a control-plane node's logs to Kafka with stock components, keyed by cluster. kafka-gateway.yaml reads it.
# kill -9 loses about the last second, which file_log holds in memory; see docs/delivery.md.
extensions:
  file_storage: {directory: "${env:STATE_DIR:-/var/lib/klogtrace}", create_directory: true, recreate: true}

receivers:
  file_log:
    include: ["${env:LOG_FILES:-/var/log/pods/kube-system_kube-apiserver-*/kube-apiserver/*.log}"]
    start_at: ${env:START_AT:-end}
    include_file_path: true
    storage: file_storage
    retry_on_failure: {enabled: true, max_elapsed_time: 0s}
    resource: {service.name: kube-apiserver, k8s.cluster.name: "${env:CLUSTER_NAME:-default}"}
    operators:
      - type: container
      # A block in one record, with the error lines that follow it, is never cut by a gateway's crash or a rebalance.
      - type: recombine
        combine_field: body
        is_first_entry: 'not (body startsWith "Trace[" or body startsWith "E")'
        force_flush_period: 1s
        max_log_size: 256KiB
  file_log/others:
    include: ["${env:POD_LOGS:-/var/log/pods}/kube-system_{etcd,kube-scheduler,kube-controller-manager}-*/*/*.log"]
    start_at: ${env:START_AT:-end}
    include_file_path: true
    storage: file_storage
    retry_on_failure: {enabled: true, max_elapsed_time: 0s}
    resource: {k8s.cluster.name: "${env:CLUSTER_NAME:-default}", host.name: "${env:NODE_NAME:-}"}
    operators: [{type: container}]
  file_log/audit:
    include: ["${env:AUDIT_FILES:-/var/log/kubernetes/**/*audit*.log}"]
    start_at: ${env:START_AT:-end}
    storage: file_storage
    retry_on_failure: {enabled: true, max_elapsed_time: 0s}
    max_log_size: 800KiB # under a Kafka message; a larger event is cut into pieces, and gives no span
    resource: {k8s.cluster.name: "${env:CLUSTER_NAME:-default}", host.name: "${env:NODE_NAME:-}"}

processors:
  memory_limiter: {check_interval: 1s, limit_mib: 200}
  # The exporter keys a message by its whole resource, so all but the cluster travels in the scope. The gateway puts it back.
  transform/key_by_cluster:
    error_mode: propagate
    log_statements:
      - context: scope
        statements:
          - merge_maps(scope.attributes, resource.attributes, "upsert")
          - keep_keys(resource.attributes, ["k8s.cluster.name"])

exporters:
  kafka:
    brokers: ["${env:KAFKA_BROKER:-localhost:9092}"]
    logs: {topic: kube-apiserver-logs}
    partition_logs_by_resource_attributes: true
    producer: {required_acks: -1, compression: zstd}
    # One consumer keeps each server's lines in order. The batch size keeps a message under Kafka's 1 MB.
    sending_queue:
      storage: file_storage
      block_on_overflow: true
      num_consumers: 1
      sizer: bytes
      queue_size: 100_000_000
      batch: {sizer: bytes, flush_timeout: 200ms, min_size: 1, max_size: 900_000}
    retry_on_failure: {max_elapsed_time: 0s}

service:
  extensions: [file_storage]
  pipelines:
    logs: {receivers: [file_log, file_log/others, file_log/audit], processors: [memory_limiter, transform/key_by_cluster], exporters: [kafka]}
