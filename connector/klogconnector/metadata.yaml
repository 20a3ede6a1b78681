display_name: Klog Connector
type: klog
github_project: klogtrace/klogtrace

description: Decodes klog text in the bodies of log records from any receiver, into the logs and spans that the file receiver gives.

status:
  disable_codecov_badge: true
  class: connector
  stability:
    beta: [logs_to_logs, logs_to_traces]

attributes:
  bound:
    description: The bound that was reached.
    type: string
    enum: [sources, refused_output, awaited_retries]

telemetry:
  metrics:
    klog_blocks:
      enabled: true
      stability: beta
      description: Trace blocks that gave a root span.
      unit: "{block}"
      sum: {value_type: int, monotonic: true}
    klog_bounds_reached:
      enabled: true
      stability: beta
      description: Times that sources were flushed early, a request was refused unread, or a retry was forgotten, to keep a bound.
      unit: "{time}"
      sum: {value_type: int, monotonic: true}
      attributes: [bound]
    klog_dropped_items:
      enabled: true
      stability: beta
      description: Log records and spans that a pipeline rejected as invalid.
      unit: "{item}"
      sum: {value_type: int, monotonic: true}
    klog_held_text:
      enabled: true
      stability: beta
      description: Text of unfinished blocks and records.
      unit: "By"
      gauge: {value_type: int}
    klog_incomplete_blocks:
      enabled: true
      stability: beta
      description: Trace blocks of which some part was missing or unreadable.
      unit: "{block}"
      sum: {value_type: int, monotonic: true}
    klog_records:
      enabled: true
      stability: beta
      description: Log records decoded.
      unit: "{record}"
      sum: {value_type: int, monotonic: true}
    klog_refused_requests:
      enabled: true
      stability: beta
      description: Requests whose output was refused, and waits for a retry.
      unit: "{request}"
      gauge: {value_type: int}
    klog_refused_text:
      enabled: true
      stability: beta
      description: Text of the refused output that waits for a retry.
      unit: "By"
      gauge: {value_type: int}
    klog_sources:
      enabled: true
      stability: beta
      description: Sources that are tracked.
      unit: "{source}"
      gauge: {value_type: int}
    klog_unparsed_lines:
      enabled: true
      stability: beta
      description: Lines in no known format, which went out as they were.
      unit: "{line}"
      sum: {value_type: int, monotonic: true}
