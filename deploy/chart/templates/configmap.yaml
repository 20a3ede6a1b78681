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
  {{- if (include "klogtrace.analyser" . | fromYaml).enabled }}
  {{- $earlier := mergeOverwrite (include "klogtrace.overlay" . | fromYaml) (deepCopy (.Values.config | default dict)) }}
  {{- /* A later file replaces a list, so this one has the extensions of all before it. */}}
  extensions.yaml: |
    service: {extensions: {{ append (dig "service" "extensions" (list "file_storage" "health_check") $earlier) "bearertokenauth/analyser" | toJson }}}
  {{- end }}
