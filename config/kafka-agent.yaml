# Ships a control-plane node's logs to Kafka, keyed by cluster. kafka-gateway.yaml reads them.
extensions:
  file_storage: {directory: "${env:STATE_DIR:-/var/lib/klogtrace}", create_directory: true, recreate: true, fsync: true}

receivers:
  kube_apiserver_log:
    include:
      - ${env:LOG_FILES:-/var/log/pods/kube-system_kube-apiserver-*/kube-apiserver/*.log*}
      - ${env:AUDIT_FILES:-/var/log/kubernetes/**/*audit*.log*}
      - ${env:POD_LOGS:-/var/log/pods}/kube-system_{etcd,kube-scheduler,kube-controller-manager}-*/*/*.log*
    audit_events: ${env:AUDIT_EVENTS:-all}
    exclude: ["/**/*.tmp"] # the kubelet's half-written gzip
    start_at: ${env:START_AT:-end}
    # Whole records with no secrets, so that no crash of a gateway can cut a block.
    output: lines
    storage: file_storage
    migrate_from: ${env:STATE_DIR:-/var/lib/klogtrace}
    # The log files are the queue. Set a size if they rotate away sooner than an outage ends.
    queue: {size: "${env:QUEUE_SIZE:-0}"}
    resource: {host.name: "${env:NODE_NAME:-}", k8s.cluster.name: "${env:CLUSTER_NAME:-default}"}
    own_streams: true # Loki refuses a line that is an hour behind its stream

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
    # The receiver retries by itself, and moves its checkpoint only past what Kafka has taken.
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}

service:
  extensions: [file_storage]
  pipelines:
    logs: {receivers: [kube_apiserver_log], processors: [memory_limiter, transform/key_by_cluster], exporters: [kafka]}
