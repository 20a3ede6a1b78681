{{/* What the pods of the nodes and of the analyser have in common. */}}

{{- define "klogtrace.podAnnotations" -}}
annotations: # the collector reads its configuration once, so a change must replace the pods
  checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum | quote }}
{{- end }}

{{- define "klogtrace.podSettings" -}}
automountServiceAccountToken: false # it never calls the API server
enableServiceLinks: false
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes the top context, and the image's file that gives the pod its part beside the analyser. */}}
{{- define "klogtrace.container" -}}
{{- $top := first . }}
{{- $memory := include "klogtrace.memory" $top | fromYaml -}}
name: klogtrace
image: {{ quote $top.Values.image }}
imagePullPolicy: IfNotPresent
args:
  - --config=/etc/klogtrace/{{ $top.Values.backend }}.yaml
  - --config=/etc/klogtrace-chart/chart.yaml
  {{- if $top.Values.config }}
  - --config=/etc/klogtrace-chart/user.yaml
  {{- end }}
  {{- if (include "klogtrace.analyser" $top | fromYaml).enabled }}
  - --config=/etc/klogtrace/{{ last . }}
  - --config=/etc/klogtrace-chart/extensions.yaml
  {{- end }}
readinessProbe:
  httpGet: {path: /, port: health}
resources:
  {{- merge (dict "limits" (dict "memory" (printf "%dMi" (int $memory.container)))) $top.Values.resources | toYaml | nindent 2 }}
{{- end }}

{{- define "klogtrace.env" -}}
- {name: GOMEMLIMIT, value: {{ int (include "klogtrace.memory" . | fromYaml).heap }}MiB}
- {name: LISTEN_HOST, value: "0.0.0.0"} # the pod's own network, for the kubelet's probe and for Prometheus
{{- range splitList "-" .Values.backend }}
- {name: {{ upper . }}_URL, value: {{ get $.Values.urls . | quote }}}
{{- end }}
{{- with .Values.env }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "klogtrace.ports" -}}
- {name: health, containerPort: 13133}
- {name: stall-metrics, containerPort: 8889}
- {name: own-metrics, containerPort: 8888}
{{- end }}

{{- define "klogtrace.mounts" -}}
- {name: state, mountPath: /var/lib/klogtrace}
- {name: config, mountPath: /etc/klogtrace-chart, readOnly: true}
{{- if include "klogtrace.secretKeys" .Values.credentials }}
- {name: credentials, mountPath: /etc/klogtrace-credentials, readOnly: true}
{{- end }}
{{- if (include "klogtrace.analyser" . | fromYaml).enabled }}
- {name: token, mountPath: /etc/klogtrace-analyser, readOnly: true}
{{- end }}
{{- end }}

{{- define "klogtrace.volumes" -}}
- {name: config, configMap: {name: klogtrace}}
{{- with include "klogtrace.secretKeys" .Values.credentials }}
- name: credentials
  secret:
    secretName: {{ quote $.Values.credentials.secret }}
    items: # with these listed, the pod's events name a key that is missing
      {{- range splitList " " . }}
      - {key: {{ . }}, path: {{ . }}}
      {{- end }}
{{- end }}
{{- $analyser := include "klogtrace.analyser" . | fromYaml }}
{{- if $analyser.enabled }}
- {name: token, secret: {secretName: {{ quote $analyser.secret }}, items: [{key: token, path: token}]}}
{{- end }}
{{- end }}
