{{/* The analyser's values, with their defaults, which helm upgrade --reuse-values leaves out. */}}
{{- define "klogtrace.analyser" -}}
{{- $given := .Values.analyser | default dict }}
enabled: {{ dig "enabled" true $given }}
secret: {{ $given.secret | default "klogtrace-analyser" | quote }}
makesSecret: {{ not $given.secret }}
nodeSelector: {{ $given.nodeSelector | default dict | toJson }}
tolerations: {{ $given.tolerations | default list | toJson }}
{{- end }}

{{/* Its own name, since the DaemonSet selects by that label. */}}
{{- define "klogtrace.analyserLabels" -}}
app.kubernetes.io/name: klogtrace-analyser
{{- end }}

{{- define "klogtrace.analyserMetadata" -}}
name: klogtrace-analyser
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "klogtrace.analyserLabels" . | nindent 2 }}
{{- end }}
