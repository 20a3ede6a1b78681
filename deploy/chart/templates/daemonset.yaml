{{- $node := include "klogtrace.node" . | fromYaml }}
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
      {{- include "klogtrace.podAnnotations" . | nindent 6 }}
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
      {{- include "klogtrace.podSettings" . | nindent 6 }}
      containers:
        - {{ include "klogtrace.container" (list . "to-analyser.yaml") | indent 10 | trim }}
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            {{- if (include "klogtrace.analyser" . | fromYaml).enabled }}
            - {name: ANALYSER_URL, value: "http://klogtrace-analyser.{{ .Release.Namespace }}.svc:4320"}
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
            {{- if ne .Values.auditEvents "brief" }}
            - {name: AUDIT_EVENTS, value: {{ .Values.auditEvents }}}
            {{- end }}
            {{- include "klogtrace.env" . | nindent 12 }}
          ports:
            {{- include "klogtrace.ports" . | nindent 12 }}
          securityContext:
            runAsUser: 0 # the kubelet's logs are root's; with no capabilities it can only read and write what root owns
            runAsGroup: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]{{ with $node.capabilities }}, add: {{ toJson . }}{{ end }}}
            seccompProfile: {type: RuntimeDefault}
            {{- with $node.seLinuxType }}
            seLinuxOptions: {type: {{ quote . }}}
            {{- end }}
          volumeMounts:
            - {name: logs, mountPath: {{ $node.logFolder }}, readOnly: true}
            {{- if $auditIsApart }}
            - {name: audit, mountPath: {{ $node.auditFolder }}, readOnly: true}
            {{- end }}
            {{- include "klogtrace.mounts" . | nindent 12 }}
      volumes:
        - {name: logs, hostPath: {path: {{ $node.logFolder }}, type: Directory}}
        {{- if $auditIsApart }}
        - {name: audit, hostPath: {path: {{ $node.auditFolder }}, type: DirectoryOrCreate}} # holds --audit-log-path
        {{- end }}
        - {name: state, hostPath: {path: /var/lib/klogtrace, type: DirectoryOrCreate}}
        {{- include "klogtrace.volumes" . | nindent 8 }}
