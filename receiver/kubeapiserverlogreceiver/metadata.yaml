display_name: Kube API Server Log Receiver
type: kube_apiserver_log
github_project: klogtrace/klogtrace

description: Reads kube-apiserver's log files, and emits their records as logs and their Trace blocks as spans.

status:
  disable_codecov_badge: true
  class: receiver
  stability:
    beta: [logs, traces]

tests:
  config:
    include: [testdata/absent.log]

attributes:
  signal:
    description: What the queue holds.
    type: string
    enum: [logs, traces]

telemetry:
  metrics:
    kube_apiserver_log_blocks:
      enabled: true
      stability: beta
      description: Trace blocks that gave a root span.
      unit: "{block}"
      sum: {value_type: int, monotonic: true}
    kube_apiserver_log_dropped_items:
      enabled: true
      stability: beta
      description: Log records and spans that the pipeline rejected as invalid.
      unit: "{item}"
      sum: {value_type: int, monotonic: true}
    kube_apiserver_log_incomplete_blocks:
      enabled: true
      stability: beta
      description: Trace blocks of which some part was missing or unreadable.
      unit: "{block}"
      sum: {value_type: int, monotonic: true}
    kube_apiserver_log_queue_fill:
      enabled: true
      stability: beta
      description: The share of the queue's size that is taken, in percent. There is none without a queue.
      unit: "{percent}"
      gauge: {value_type: int, async: true}
      attributes: [signal]
    kube_apiserver_log_records:
      enabled: true
      stability: beta
      description: Log records read.
      unit: "{record}"
      sum: {value_type: int, monotonic: true}
    kube_apiserver_log_retries:
      enabled: true
      stability: beta
      description: Batches offered again after the pipeline refused them.
      unit: "{retry}"
      sum: {value_type: int, monotonic: true}
    kube_apiserver_log_unparsed_lines:
      enabled: true
      stability: beta
      description: Lines that are not klog, and went out as they were.
      unit: "{line}"
      sum: {value_type: int, monotonic: true}
