{{- if .Values.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "klogtrace.metadata" (list . .Values.podMonitor.labels) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [klogtrace, klogtrace-analyser]}]
  podMetricsEndpoints:
    - {port: stall-metrics, interval: {{ .Values.podMonitor.interval }}}
    - {port: own-metrics, interval: {{ .Values.podMonitor.interval }}}
{{- end }}
