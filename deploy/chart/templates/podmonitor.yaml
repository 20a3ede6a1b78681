{{- if .Values.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "klogtrace.metadata" (list . .Values.podMonitor.labels) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "klogtrace.labels" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: stall-metrics, interval: {{ .Values.podMonitor.interval }}}
    - {port: own-metrics, interval: {{ .Values.podMonitor.interval }}}
{{- end }}
