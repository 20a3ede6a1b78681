apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "klogtrace.metadata" (list . dict) | nindent 2 }}
data:
  chart.yaml: |
    {{- include "klogtrace.overlay" . | trim | nindent 4 }}
  {{- with .Values.config }}
  user.yaml: |
    {{- toYaml . | nindent 4 }}
  {{- end }}
