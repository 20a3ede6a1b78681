{{/* The distribution's entry with the values applied, and the folders to mount. */}}
{{- define "klogtrace.node" -}}
{{- $node := get (.Files.Get "distributions.yaml" | fromYaml) .Values.distribution }}
{{- $_ := set $node "seLinuxType" (.Values.seLinuxType | default $node.seLinuxType) }}
{{- $_ = set $node "nodeRoles" (coalesce .Values.nodeRoles $node.nodeRoles (list "control-plane")) }}

{{- $_ = set $node "logFolder" "/var/log/pods" }}
{{- if eq .Values.distribution "k3s" }}
  {{- $_ = set $node "logFolder" (dir .Values.k3sLogPath) }}
  {{- $_ = set $node "logFiles" (include "klogtrace.withRotated" .Values.k3sLogPath) }}
{{- end }}

{{- $_ = set $node "auditFolder" "/var/log/kubernetes" }}
{{- with .Values.auditPath | default $node.auditPath }}
  {{- $_ = set $node "auditFolder" (dir .) }}
  {{- $_ = set $node "auditFiles" (include "klogtrace.withRotated" .) }}
{{- end }}
{{- toYaml $node }}
{{- end }}

{{/* A glob for a.log that also matches a-2026-01-02T15-04-05.000.log.gz and a.log.1. */}}
{{- define "klogtrace.withRotated" -}}
{{ trimSuffix (ext .) . }}{,-[0-9]*}{{ ext . }}*
{{- end }}
