# promtool test rules deploy/alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a long stall loses a lease on one server, and a short one only delays it on another
    interval: 1m
    input_series:
      - {series: 'kube_lease_losses_total{k8s_cluster_name="prod",kube_namespace_name="shop",kube_lease_name="leader",kube_incident_cause="storage"}', values: 0x4 2x30}
      - {series: 'kube_stall_duration_seconds_count{kube_stall_server="a",kube_stall_cause="storage"}', values: 0x4 1x30}
      - {series: 'kube_stall_duration_seconds_bucket{kube_stall_server="a",kube_stall_cause="storage",le="5"}', values: 0x35}
      - {series: 'kube_stall_duration_seconds_count{kube_stall_server="b",kube_stall_cause="storage"}', values: 0x4 1x30}
      - {series: 'kube_stall_duration_seconds_bucket{kube_stall_server="b",kube_stall_cause="storage",le="5.0"}', values: 0x4 1x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: KubeLeaseLikelyLost}
      - eval_time: 6m
        alertname: KubeLeaseLikelyLost
        exp_alerts:
          - exp_labels: {severity: warning, k8s_cluster_name: prod, kube_namespace_name: shop, kube_lease_name: leader, kube_incident_cause: storage}
            exp_annotations:
              summary: "shop/leader was lost, or likely lost. Likely cause: storage."
              runbook_url: https://github.com/klogtrace/klogtrace/blob/main/docs/problems.md#storage
      - {eval_time: 20m, alertname: KubeLeaseLikelyLost}
      - eval_time: 6m
        alertname: KubeAPIServerLongStall
        exp_alerts:
          - exp_labels: {severity: warning, kube_stall_server: a, kube_stall_cause: storage}
            exp_annotations: {summary: "a stalled for over 5 s. Likely cause: storage."}

  - name: stalls that keep coming
    interval: 1m
    input_series:
      - {series: 'kube_stalls_total{kube_stall_server="a",kube_stall_cause="webhook"}', values: 0+1x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: KubeAPIServerStallsOften}
      - eval_time: 20m
        alertname: KubeAPIServerStallsOften
        exp_alerts:
          - exp_labels: {severity: warning, kube_stall_server: a, kube_stall_cause: webhook}
            exp_annotations: {summary: "a stalled over 10 times in an hour. Likely cause: webhook."}

  - name: an outage that lasts, and one that does not
    interval: 1m
    input_series:
      - {series: 'otelcol_kube_apiserver_log_retries{instance="a"}', values: 0+12x30}
      - {series: 'otelcol_kube_apiserver_log_retries_total{instance="b"}', values: 0 12x30}
      - {series: 'otelcol_klog_refused_requests{instance="c"}', values: 1x30}
    alert_rule_test:
      - eval_time: 15m
        alertname: KlogtraceBlocked
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "The pipeline on a refuses data, which waits in the log files. Its own log has the back end's answer."}
          - exp_labels: {severity: warning, instance: c}
            exp_annotations: {summary: "The pipeline on c refuses data, which waits in the log files. Its own log has the back end's answer."}

  - name: a stall that goes on, and a first loss whose series was never zero
    interval: 1m
    input_series:
      - {series: 'kube_stall_active{kube_stall_server="a"}', values: 0 1 0}
      - {series: 'kube_lease_losses_total{k8s_cluster_name="prod",kube_namespace_name="shop",kube_lease_name="leader",kube_incident_cause="storage"}', values: _ _ 1x30}
    alert_rule_test:
      - eval_time: 1m
        alertname: KubeAPIServerStalled
        exp_alerts: [{exp_labels: {severity: warning, kube_stall_server: a}, exp_annotations: {summary: a is stalled now.}}]
      - {eval_time: 2m, alertname: KubeAPIServerStalled}
      - eval_time: 2m
        alertname: KubeLeaseLikelyLost
        exp_alerts:
          - exp_labels: {severity: warning, k8s_cluster_name: prod, kube_namespace_name: shop, kube_lease_name: leader, kube_incident_cause: storage}
            exp_annotations:
              summary: "shop/leader was lost, or likely lost. Likely cause: storage."
              runbook_url: https://github.com/klogtrace/klogtrace/blob/main/docs/problems.md#storage
      - {eval_time: 13m, alertname: KubeLeaseLikelyLost}

  - name: a full queue, and a back end that refuses both signals
    interval: 1m
    input_series:
      - {series: 'otelcol_exporter_queue_size{instance="a",exporter="e"}', values: 95x30}
      - {series: 'otelcol_exporter_queue_capacity{instance="a",exporter="e"}', values: 100x30}
      - {series: 'otelcol_exporter_send_failed_spans{instance="a",exporter="e"}', values: 0+5x30}
      - {series: 'otelcol_exporter_send_failed_log_records{instance="a",exporter="e"}', values: 0+5x30}
      - {series: 'otelcol_kube_apiserver_log_queue_fill{instance="b",signal="logs"}', values: 100x30}
      - {series: 'otelcol_kube_apiserver_log_dropped_items{instance="b"}', values: 0+5x30}
      - {series: 'otelcol_klog_dropped_items{instance="b"}', values: 0+5x30}
      - {series: 'otelcol_exporter_send_failed_spans{instance="retries",exporter="e"}', values: 0+5x30}
    alert_rule_test:
      - eval_time: 15m
        alertname: KlogtraceQueueFull
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "A queue on a is full, so more data waits in the log files."}
          - exp_labels: {severity: warning, instance: b}
            exp_annotations: {summary: "A queue on b is full, so more data waits in the log files."}
      - eval_time: 15m
        alertname: KlogtraceDropsData
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: a dropped data that its back end rejected. Its own log says why.}
          - exp_labels: {severity: warning, instance: b}
            exp_annotations: {summary: b dropped data that its back end rejected. Its own log says why.}

  - name: an audit log stops, a server's only log stops, and a third server moves to another gateway
    interval: 1m
    input_series:
      - {series: 'kube_log_records_total{kube_stall_server="a",kube_log_kind="audit"}', values: 0+50x10 500x40}
      - {series: 'kube_log_records_total{kube_stall_server="a",kube_log_kind="apiserver"}', values: 0+1x50}
      - {series: 'kube_log_records_total{kube_stall_server="b",kube_log_kind="apiserver"}', values: 0+1x10 10x40}
      - {series: 'kube_log_records_total{kube_stall_server="c",kube_log_kind="audit",instance="old"}', values: 0+50x10 500x40}
      - {series: 'kube_log_records_total{kube_stall_server="c",kube_log_kind="audit",instance="new"}', values: _x10 0+50x40}
    alert_rule_test:
      - {eval_time: 13m, alertname: KlogtraceAuditLogSilent}
      - eval_time: 15m
        alertname: KlogtraceAuditLogSilent
        exp_alerts:
          - exp_labels: {severity: warning, kube_stall_server: a}
            exp_annotations: {summary: "No audit event has come from a for 5 minutes. It is frozen or down, or its log is not being read."}
      - {eval_time: 38m, alertname: KlogtraceLogSilent}
      - eval_time: 40m
        alertname: KlogtraceLogSilent
        exp_alerts:
          - exp_labels: {severity: warning, kube_stall_server: b}
            exp_annotations: {summary: "No line has come from b for 30 minutes, so a stall there might not show."}

  - name: a collector that never found its files, and a gateway that works
    interval: 1m
    input_series:
      - {series: 'otelcol_kube_apiserver_log_records_total{instance="a"}', values: 0x40}
      - {series: 'otelcol_klog_records_total{instance="b"}', values: 0+9x40}
    alert_rule_test:
      - {eval_time: 24m, alertname: KlogtraceReadsNothing}
      - eval_time: 30m
        alertname: KlogtraceReadsNothing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: a has read no line for 30 minutes. Check its paths and mounts.}

  - name: a bound is reached on one of two collectors
    interval: 1m
    input_series:
      - {series: 'otelcol_kube_stall_bounds_reached_total{instance="a",bound="held"}', values: 0 0 1x5}
      - {series: 'otelcol_kube_stall_bounds_reached_total{instance="b",bound="held"}', values: 0x7}
    alert_rule_test:
      - eval_time: 4m
        alertname: KlogtraceAnalysisIncomplete
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "kube_stall on a dropped evidence or findings, so its verdicts may be too mild. Its log says why."}

  - name: one cluster's policy leaves out reads, and in another only one server has the renewals
    interval: 1m
    input_series:
      - {series: 'kube_audit_blind{k8s_cluster_name="a",kube_audit_lacks="reads",instance="1"}', values: 1x10}
      - {series: 'kube_audit_blind{k8s_cluster_name="b",kube_audit_lacks="renewals",instance="2"}', values: 1x10}
      - {series: 'kube_audit_blind{k8s_cluster_name="b",kube_audit_lacks="renewals",instance="3"}', values: 0x10}
    alert_rule_test:
      - eval_time: 5m
        alertname: KlogtraceAuditPolicyHidesLeases
        exp_alerts:
          - exp_labels: {severity: warning, k8s_cluster_name: a, kube_audit_lacks: reads}
            exp_annotations: {summary: "The audit log has no reads, so a lost lease may pass unseen. Check the audit policy."}

  - name: an incident whose cause and id become known is one alert, also across a restart of the collector
    interval: 15s
    input_series:
      - series: kube_incident_info{instance="a",k8s_cluster_name="prod",kube_incident_slot="1",kube_incident_id="aa",kube_incident_severity="major",kube_incident_cause="unknown",kube_incident_says="unknown"}
        values: 100x3 stale
      - series: kube_incident_info{instance="b",k8s_cluster_name="prod",kube_incident_slot="1",kube_incident_id="bb",kube_incident_severity="critical",kube_incident_cause="access",kube_incident_reason="forbidden",kube_incident_says="no role",kube_incident_lost_leases="shop/leader"}
        values: _x8 200x3 stale
    alert_rule_test:
      - eval_time: 105s
        alertname: KubeControlPlaneIncident
        exp_alerts:
          - exp_labels: &page {severity: critical, k8s_cluster_name: prod, kube_incident_slot: "1"}
            exp_annotations:
              summary: "A major incident in prod. Likely cause: unknown [unknown]."
              trace_id: aa
              runbook_url: https://github.com/klogtrace/klogtrace/blob/main/docs/problems.md#unknown
      - eval_time: 135s
        alertname: KubeControlPlaneIncident
        exp_alerts:
          - exp_labels: *page
            exp_annotations:
              summary: "A critical incident in prod. Likely cause: no role [access/forbidden]. Lost: shop/leader."
              trace_id: bb
              runbook_url: https://github.com/klogtrace/klogtrace/blob/main/docs/problems.md#forbidden
      - {eval_time: 6m, alertname: KubeControlPlaneIncident}

  - name: warnings before a loss, and an analyser that is away
    interval: 1m
    input_series:
      - {series: 'kube_lease_headroom{k8s_cluster_name="prod",kube_namespace_name="shop",kube_lease_name="leader"}', values: 0.8 0.3 0}
      - {series: 'kube_etcd_slow_syncs_total{kube_etcd_member="rising"}', values: 0x30 1+1x10}
      - {series: 'kube_etcd_slow_syncs_total{kube_etcd_member="steady"}', values: 0+1x40}
      - {series: 'otelcol_exporter_send_failed_log_records{instance="a",exporter="otlp_http/analyser"}', values: 0+2x10}
      - {series: 'otelcol_exporter_send_failed_spans{instance="b",exporter="otlp_http/analyser"}', values: 0+2x10}
    alert_rule_test:
      - {eval_time: 0m, alertname: KubeLeaseNearDeadline}
      - eval_time: 1m
        alertname: KubeLeaseNearDeadline
        exp_alerts:
          - exp_labels: {severity: warning, k8s_cluster_name: prod, kube_namespace_name: shop, kube_lease_name: leader}
            exp_annotations: {summary: shop/leader had only 30% of its deadline left.}
      - {eval_time: 2m, alertname: KubeLeaseNearDeadline}
      - eval_time: 36m
        alertname: KubeEtcdSlowSyncsRising
        exp_alerts:
          - exp_labels: {severity: warning, kube_etcd_member: rising}
            exp_annotations:
              summary: etcd on rising has more and more syncs of over 1 s.
              runbook_url: https://github.com/klogtrace/klogtrace/blob/main/docs/problems.md#etcd_slow_disk
      - {eval_time: 4m, alertname: KlogtraceAnalyserUnreachable}
      - eval_time: 8m
        alertname: KlogtraceAnalyserUnreachable
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Nodes cannot reach the analyser, so an incident would page no one. Their evidence waits in the log files.
