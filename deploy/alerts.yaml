# Prometheus rules for the kube_stall connector (port 8889) and the collector's own metrics (port 8888).
groups:
  - name: klogtrace-pages
    interval: 1s
    rules:
      # An alert with other labels is another alert, so all that can change is in the annotations, which look it up.
      # It holds for two minutes, which spans the bursts of one fault, and a restart of the collector.
      - alert: KubeControlPlaneIncident
        expr: max by (k8s_cluster_name, kube_incident_slot) (last_over_time(kube_incident_info[2m]))
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ with printf "topk(1, last_over_time(kube_incident_info{k8s_cluster_name=%q, kube_incident_slot=%q}[2m]))" $labels.k8s_cluster_name $labels.kube_incident_slot | query }}{{ $i := (first .).Labels -}}
            A {{ $i.kube_incident_severity }} incident in {{ or $i.k8s_cluster_name "the cluster" }}.
            Likely cause: {{ $i.kube_incident_says }} [{{ $i.kube_incident_cause }}{{ with $i.kube_incident_reason }}/{{ . }}{{ end }}].
            {{- with $i.kube_incident_lost_leases }} Lost: {{ . }}.{{ end }}{{ end }}
          trace_id: >-
            {{ with printf "topk(1, last_over_time(kube_incident_info{k8s_cluster_name=%q, kube_incident_slot=%q}[2m]))" $labels.k8s_cluster_name $labels.kube_incident_slot | query }}{{ $i := (first .).Labels -}}
            {{ $i.kube_incident_id }}{{ end }}
          runbook_url: >-
            {{ with printf "topk(1, last_over_time(kube_incident_info{k8s_cluster_name=%q, kube_incident_slot=%q}[2m]))" $labels.k8s_cluster_name $labels.kube_incident_slot | query }}{{ $i := (first .).Labels -}}
            https://github.com/klogtrace/klogtrace/blob/main/docs/problems.md#{{ or $i.kube_incident_reason $i.kube_incident_cause }}{{ end }}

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
          max by (k8s_cluster_name, kube_namespace_name, kube_lease_name, kube_incident_cause) (
          increase(kube_lease_losses_total[10m]) > 0
          or kube_lease_losses_total > 0 unless last_over_time(kube_lease_losses_total[1h] offset 10m))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kube_namespace_name }}/{{ $labels.kube_lease_name }} was lost, or likely lost. Likely cause: {{ $labels.kube_incident_cause }}."
          runbook_url: https://github.com/klogtrace/klogtrace/blob/main/docs/problems.md#{{ $labels.kube_incident_cause }}

      # A renewal every 2 s leaves 0.8 of the usual deadline, and one that times out 0.3. Zero is a loss.
      - alert: KubeLeaseNearDeadline
        expr: min by (k8s_cluster_name, kube_namespace_name, kube_lease_name) (kube_lease_headroom) > 0 < 0.4
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kube_namespace_name }}/{{ $labels.kube_lease_name }} had only {{ $value | humanizePercentage }} of its deadline left."

      - alert: KubeEtcdSlowSyncsRising
        expr: >-
          max by (k8s_cluster_name, kube_etcd_member) (increase(kube_etcd_slow_syncs_total[15m]) > 2.5
          unless increase(kube_etcd_slow_syncs_total[15m] offset 15m) * 2 > increase(kube_etcd_slow_syncs_total[15m]))
        labels: {severity: warning}
        annotations:
          summary: "etcd on {{ $labels.kube_etcd_member }} has more and more syncs of over 1 s."
          runbook_url: https://github.com/klogtrace/klogtrace/blob/main/docs/problems.md#etcd_slow_disk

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

      # A node sends a heartbeat each second, so it keeps failing while the analyser is away.
      - alert: KlogtraceAnalyserUnreachable
        expr: >-
          count(rate({__name__=~"otelcol_exporter_send_failed_log_records(_total)?", exporter="otlp_http/analyser"}[2m]) > 0
          or rate({__name__=~"otelcol_exporter_send_failed_spans(_total)?", exporter="otlp_http/analyser"}[2m]) > 0)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Nodes cannot reach the analyser, so an incident would page no one. Their evidence waits in the log files.

      - alert: KlogtraceBlocked
        expr: >-
          sum by (instance) (rate({__name__=~"otelcol_kube_apiserver_log_retries(_total)?"}[5m])) > 0
          or max by (instance) (max_over_time(otelcol_klog_refused_requests[2m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The pipeline on {{ $labels.instance }} refuses data, which waits in the log files. Its own log has the back end's answer."

      - alert: KlogtraceQueueFull
        expr: >-
          max by (instance) (otelcol_kube_apiserver_log_queue_fill / 100
          or otelcol_exporter_queue_size / otelcol_exporter_queue_capacity) > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A queue on {{ $labels.instance }} is full, so more data waits in the log files."

      # An exporter counts each failed try, and loses data by that only if it has a queue of its own.
      - alert: KlogtraceDropsData
        expr: >-
          sum by (instance) (
          label_replace(increase({__name__=~"otelcol_kube_apiserver_log_dropped_items(_total)?"}[10m]), "from", "files", "", "")
          or label_replace(increase({__name__=~"otelcol_klog_dropped_items(_total)?"}[10m]), "from", "klog", "", "")
          or (label_replace(increase({__name__=~"otelcol_exporter_send_failed_spans(_total)?"}[10m]), "from", "spans", "", "")
          or increase({__name__=~"otelcol_exporter_send_failed_log_records(_total)?"}[10m]))
          and on (instance, exporter) otelcol_exporter_queue_capacity) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} dropped data that its back end rejected. Its own log says why."

      # Leases are renewed every few seconds, so an audit log that has them is never quiet.
      - alert: KlogtraceAuditLogSilent
        expr: sum by (kube_stall_server) (increase(kube_log_records_total{kube_log_kind="audit"}[3m])) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "No audit event has come from {{ $labels.kube_stall_server }} for 5 minutes. It is frozen or down, or its log is not being read."

      # Each node's collector sees one server, to which no election need talk. So all of a cluster's must agree.
      - alert: KlogtraceAuditPolicyHidesLeases
        expr: min by (k8s_cluster_name, kube_audit_lacks) (kube_audit_blind) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The audit log has no {{ $labels.kube_audit_lacks }}, so a lost lease may pass unseen. Check the audit policy."

      - alert: KlogtraceLogSilent
        expr: sum by (kube_stall_server) (increase(kube_log_records_total[5m])) == 0
        for: 25m
        labels: {severity: warning}
        annotations:
          summary: "No line has come from {{ $labels.kube_stall_server }} for 30 minutes, so a stall there might not show."

      - alert: KlogtraceReadsNothing
        expr: >-
          sum by (instance) (
          label_replace(increase({__name__=~"otelcol_kube_apiserver_log_records(_total)?"}[5m]), "from", "files", "", "")
          or increase({__name__=~"otelcol_klog_records(_total)?"}[5m])) == 0
        for: 25m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has read no line for 30 minutes. Check its paths and mounts."

      - alert: KlogtraceAnalysisIncomplete
        expr: >-
          sum by (instance) (
          increase({__name__=~"otelcol_kube_stall_dropped_facts(_total)?"}[10m]) > 0
          or increase({__name__=~"otelcol_kube_stall_dropped_findings(_total)?"}[10m]) > 0
          or increase({__name__=~"otelcol_kube_stall_bounds_reached(_total)?"}[10m]) > 0)
        labels: {severity: warning}
        annotations:
          summary: "kube_stall on {{ $labels.instance }} dropped evidence or findings, so its verdicts may be too mild. Its log says why."
