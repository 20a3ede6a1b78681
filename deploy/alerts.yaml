# Prometheus rules for the kube_stall connector (port 8889) and the collector's own metrics (port 8888).
groups:
  - name: klogtrace
    rules:
      - alert: KubeAPIServerStalled
        expr: max by (kube_stall_server) (kube_stall_active) == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kube_stall_server }} is stalled now."

      # The second half catches a series that was never scraped at zero.
      - alert: KubeLeaseLikelyLost
        expr: >-
          sum by (kube_stall_server, kube_lease_purpose) (
          increase(kube_lease_verdicts_total{kube_lease_verdict="likely_lost"}[10m]) > 0
          or kube_lease_verdicts_total{kube_lease_verdict="likely_lost"} > 0 unless last_over_time(kube_lease_verdicts_total[1h] offset 10m))
        labels: {severity: critical}
        annotations:
          summary: "A {{ $labels.kube_lease_purpose }} lease was likely lost on {{ $labels.kube_stall_server }}."
          description: The kube.lease.at_risk event and the "API server stall" span name the lease. A standby looks the same as a holder.

      - alert: KubeAPIServerLongStall
        expr: >-
          sum by (kube_stall_server, kube_stall_cause) (increase(kube_stall_duration_seconds_count[10m]))
          - sum by (kube_stall_server, kube_stall_cause) (increase(kube_stall_duration_seconds_bucket{le=~"5(\\.0)?"}[10m])) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kube_stall_server }} stalled for over 5 s. Likely cause: {{ $labels.kube_stall_cause }}."

      - alert: KubeAPIServerStallsOften
        expr: sum by (kube_stall_server, kube_stall_cause) (increase(kube_stalls_total[1h])) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kube_stall_server }} stalled over 10 times in an hour. Likely cause: {{ $labels.kube_stall_cause }}."

      - alert: KlogtraceBlocked
        expr: sum by (instance) (rate({__name__=~"otelcol_kube_apiserver_log_retries(_total)?"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The pipeline on {{ $labels.instance }} refuses data, so the log is not being read."

      - alert: KlogtraceQueueFull
        expr: max by (instance, exporter) (otelcol_exporter_queue_size / otelcol_exporter_queue_capacity) > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The queue of {{ $labels.exporter }} on {{ $labels.instance }} is full, so the log is not being read."

      - alert: KlogtraceDropsData
        expr: >-
          sum by (instance, exporter) (
          label_replace(increase({__name__=~"otelcol_exporter_send_failed_spans(_total)?"}[10m]), "signal", "spans", "", "")
          or increase({__name__=~"otelcol_exporter_send_failed_log_records(_total)?"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.exporter }} on {{ $labels.instance }} dropped data that its back end refused. Check its credentials and limits."
