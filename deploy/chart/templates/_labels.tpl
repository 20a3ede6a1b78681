{{/* The DaemonSet's selector, which Kubernetes lets no upgrade change. */}}
{{- define "klogtrace.labels" -}}
app.kubernetes.io/name: klogtrace
{{- end }}

{{/* Takes the top context and more labels. The name is fixed, since a node has one state folder. */}}
{{- define "klogtrace.metadata" -}}
name: klogtrace
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- merge (include "klogtrace.labels" . | fromYaml) (last .) | toYaml | nindent 2 }}
{{- end }}
