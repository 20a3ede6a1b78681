{{- $node := include "klogtrace.node" . | fromYaml }}
{{- $memory := include "klogtrace.memory" . | fromYaml }}
{{- $secretKeys := include "klogtrace.secretKeys" .Values.credentials }}
{{- $auditIsApart := ne $node.auditFolder $node.logFolder -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "klogtrace.metadata" (list . dict) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "klogtrace.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "klogtrace.labels" . | nindent 8 }}
      annotations: # the collector reads its configuration once, so a change must replace the pods
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum | quote }}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: # a role's value is "" or "true", by distribution
              {{- range $node.nodeRoles }}
              - matchExpressions: [{key: node-role.kubernetes.io/{{ . }}, operator: Exists}]
              {{- end }}
      tolerations:
        {{- toYaml .Values.tolerations | nindent 8 }}
      priorityClassName: system-node-critical # the log matters most when the node is under pressure
      {{- if eq .Values.distribution "openshift" }}
      serviceAccountName: klogtrace
      {{- end }}
      automountServiceAccountToken: false # it never calls the API server
      enableServiceLinks: false
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: klogtrace
          image: {{ quote .Values.image }}
          imagePullPolicy: IfNotPresent
          args:
            - --config=/etc/klogtrace/{{ .Values.backend }}.yaml
            - --config=/etc/klogtrace-chart/chart.yaml
            {{- if .Values.config }}
            - --config=/etc/klogtrace-chart/user.yaml
            {{- end }}
          env:
            {{- range splitList "-" .Values.backend }}
            - {name: {{ upper . }}_URL, value: {{ get $.Values.urls . | quote }}}
            {{- end }}
            {{- with .Values.clusterName }}
            - {name: CLUSTER_NAME, value: {{ quote . }}}
            {{- end }}
            {{- with $node.logFiles }}
            - {name: LOG_FILES, value: {{ quote . }}}
            {{- end }}
            {{- with $node.auditFiles }}
            - {name: AUDIT_FILES, value: {{ quote . }}}
            {{- end }}
            {{- if ne .Values.auditEvents "notable" }}
            - {name: AUDIT_EVENTS, value: {{ .Values.auditEvents }}}
            {{- end }}
            - {name: GOMEMLIMIT, value: {{ int $memory.heap }}MiB}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: LISTEN_HOST, value: "0.0.0.0"} # the pod's own network, for the kubelet's probe and for Prometheus
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: health, containerPort: 13133}
            - {name: stall-metrics, containerPort: 8889}
            - {name: own-metrics, containerPort: 8888}
          readinessProbe:
            httpGet: {path: /, port: health}
          resources:
            {{- merge (dict "limits" (dict "memory" (printf "%dMi" (int $memory.container)))) .Values.resources | toYaml | nindent 12 }}
          securityContext:
            runAsUser: 0 # the kubelet's logs are root's; with no capabilities it can only read and write what root owns
            runAsGroup: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
            {{- with $node.seLinuxType }}
            seLinuxOptions: {type: {{ quote . }}}
            {{- end }}
          volumeMounts:
            - {name: logs, mountPath: {{ $node.logFolder }}, readOnly: true}
            {{- if $auditIsApart }}
            - {name: audit, mountPath: {{ $node.auditFolder }}, readOnly: true}
            {{- end }}
            - {name: state, mountPath: /var/lib/klogtrace}
            - {name: config, mountPath: /etc/klogtrace-chart, readOnly: true}
            {{- if $secretKeys }}
            - {name: credentials, mountPath: /etc/klogtrace-credentials, readOnly: true}
            {{- end }}
      volumes:
        - {name: logs, hostPath: {path: {{ $node.logFolder }}, type: Directory}}
        {{- if $auditIsApart }}
        - {name: audit, hostPath: {path: {{ $node.auditFolder }}, type: DirectoryOrCreate}} # holds --audit-log-path
        {{- end }}
        - {name: state, hostPath: {path: /var/lib/klogtrace, type: DirectoryOrCreate}}
        - {name: config, configMap: {name: klogtrace}}
        {{- if $secretKeys }}
        - name: credentials
          secret:
            secretName: {{ quote .Values.credentials.secret }}
            items: # with these listed, the pod's events name a key that is missing
              {{- range splitList " " $secretKeys }}
              - {key: {{ . }}, path: {{ . }}}
              {{- end }}
        {{- end }}
