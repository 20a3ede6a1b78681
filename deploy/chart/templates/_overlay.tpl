{{/* What the chart changes in the image's configuration, where that has no variable. */}}
{{- define "klogtrace.overlay" -}}
{{- $node := include "klogtrace.node" . | fromYaml }}
{{- $auth := .Values.credentials.auth }}
receivers:
  kube_apiserver_log:
    queue: {size: {{ .Values.queue.enabled | default false | ternary (int .Values.queue.size) 0 }}, consumers: {{ int .Values.queue.consumers }}}
    {{- if hasKey $node "otherFiles" }}
    include: {{ concat (list "${env:LOG_FILES}" "${env:AUDIT_FILES}") $node.otherFiles | toJson }}
    {{- end }}
processors:
  memory_limiter: {limit_mib: {{ (include "klogtrace.memory" . | fromYaml).limiter | int }}}
connectors:
  kube_stall: {max_held_mib: {{ min (div .Values.baseHeapMiB 2) 2000 }}}
{{- if or .Values.tenant .Values.credentials.ca (ne $auth "none") }}
exporters:
  {{- range splitList "-" .Values.backend }}
  otlp_http/{{ . }}:
    {{- with $.Values.tenant }}
    headers: {X-Scope-OrgID: {{ quote . }}}
    {{- end }}
    {{- if $.Values.credentials.ca }}
    tls: {ca_file: /etc/klogtrace-credentials/ca.crt}
    {{- end }}
    {{- if ne $auth "none" }}
    auth: {authenticator: {{ include "klogtrace.authenticator" $auth }}}
    {{- end }}
  {{- end }}
{{- end }}
{{- if ne $auth "none" }}
extensions:
  {{ include "klogtrace.authenticator" $auth }}:
    {{- if eq $auth "basic" }}
    client_auth:
      username_file: /etc/klogtrace-credentials/username
      password_file: /etc/klogtrace-credentials/password
    {{- else }}
    filename: /etc/klogtrace-credentials/token
    {{- end }}
service:
  extensions: [file_storage, health_check, {{ include "klogtrace.authenticator" $auth }}]
{{- end }}
{{- end }}

{{- define "klogtrace.authenticator" -}}
{{ eq . "basic" | ternary "basicauth" "bearertokenauth" }}/backend
{{- end }}
