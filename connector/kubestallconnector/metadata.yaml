display_name: Kube Stall Connector
type: kube_stall
github_project: klogtrace/klogtrace

description: Finds a control plane's incidents, stalls and lost leases, and reports them as spans, events and metrics.

status:
  disable_codecov_badge: true
  class: connector
  stability:
    beta: [traces_to_traces, traces_to_logs, traces_to_metrics, logs_to_traces, logs_to_logs, logs_to_metrics]

attributes:
  bound:
    description: The bound that was reached.
    type: string
    enum: [writers, held, deadlines, names, backlog, stalls]

telemetry:
  metrics:
    kube_stall_bounds_reached:
      enabled: true
      stability: beta
      description: Times that the analysis judged early, forgot deadlines, or left a stall unlisted, to keep a bound.
      unit: "{time}"
      sum: {value_type: int, monotonic: true}
      attributes: [bound]
    kube_stall_dropped_facts:
      enabled: true
      stability: beta
      description: Requests and lines that were dropped because the analysis was behind its input.
      unit: "{fact}"
      sum: {value_type: int, monotonic: true}
    kube_stall_dropped_findings:
      enabled: true
      stability: beta
      description: Spans and events that a pipeline rejected as invalid, or that found no room to wait.
      unit: "{finding}"
      sum: {value_type: int, monotonic: true}
    kube_stall_held_facts:
      enabled: true
      stability: beta
      description: Requests, lines and stretches of traffic that wait for their turn, or for another sight of them.
      unit: "{fact}"
      gauge: {value_type: int}
    kube_stall_refused_metric_points:
      enabled: true
      stability: beta
      description: Metric points that the pipeline refused. Later ones make up for them.
      unit: "{point}"
      sum: {value_type: int, monotonic: true}
    kube_stall_unjudged_gaps:
      enabled: true
      stability: beta
      description: Gaps in a lease's renewals that may have been a loss, and got no verdict. The collector's log names each.
      unit: "{gap}"
      sum: {value_type: int, monotonic: true}
    kube_stall_unsent_findings:
      enabled: true
      stability: beta
      description: Spans and events that wait for their pipeline.
      unit: "{finding}"
      gauge: {value_type: int}
    kube_stall_waiting_facts:
      enabled: true
      stability: beta
      description: Requests and lines that waited for the latest round of the analysis.
      unit: "{fact}"
      gauge: {value_type: int}
    kube_stall_writers:
      enabled: true
      stability: beta
      description: Servers, etcd members and clients that are tracked.
      unit: "{writer}"
      gauge: {value_type: int}
