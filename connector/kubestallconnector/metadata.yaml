display_name: Kube Stall Connector
type: kube_stall
github_project: klogtrace/klogtrace

description: Finds a control plane's incidents, stalls and lost leases, and reports them as spans, events and metrics.

status:
  disable_codecov_badge: true
  class: connector
  stability:
    beta: [traces_to_traces, traces_to_logs, traces_to_metrics, logs_to_traces, logs_to_logs, logs_to_metrics]
