{{- $analyser := include "klogtrace.analyser" . | fromYaml }}
{{- if $analyser.enabled }}
{{- $roles := (include "klogtrace.node" . | fromYaml).nodeRoles }}
{{- if $analyser.makesSecret }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "klogtrace.analyserMetadata" . | nindent 2 }}
data: # an upgrade keeps it; if it does change, the pods read it again
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) (lookup "v1" "Secret" .Release.Namespace $analyser.secret) }}
---
{{- end }}
apiVersion: v1
kind: Service
metadata:
  {{- include "klogtrace.analyserMetadata" . | nindent 2 }}
spec:
  selector:
    {{- include "klogtrace.analyserLabels" . | nindent 4 }}
  publishNotReadyAddresses: true # with the API down, no one could mark it ready again
  ports:
    - {name: evidence, port: 4320, targetPort: evidence}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "klogtrace.analyserMetadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "klogtrace.analyserLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 4320}]
      from:
        - podSelector:
            matchLabels:
              {{- include "klogtrace.labels" . | nindent 14 }}
    - ports: [{port: 13133}, {port: 8889}, {port: 8888}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "klogtrace.analyserMetadata" . | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate} # two would each hear some of the nodes
  selector:
    matchLabels:
      {{- include "klogtrace.analyserLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "klogtrace.analyserLabels" . | nindent 8 }}
      {{- include "klogtrace.podAnnotations" . | nindent 6 }}
    spec:
      affinity:
        nodeAffinity: # it should not fail with the nodes that it judges
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  {{- range $roles }}
                  - {key: node-role.kubernetes.io/{{ . }}, operator: DoesNotExist}
                  {{- end }}
      {{- with $analyser.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      tolerations:
        {{- range $roles }}
        - {key: node-role.kubernetes.io/{{ . }}, operator: Exists}
        {{- end }}
        # It leaves a dead node after 30 s, and not after the usual 5 minutes.
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        {{- with $analyser.tolerations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      priorityClassName: system-cluster-critical
      {{- include "klogtrace.podSettings" . | nindent 6 }}
      containers:
        - {{ include "klogtrace.container" (list . "analyser.yaml") | indent 10 | trim }}
          env:
            {{- include "klogtrace.env" . | nindent 12 }}
          ports:
            - {name: evidence, containerPort: 4320}
            {{- include "klogtrace.ports" . | nindent 12 }}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            {{- include "klogtrace.mounts" . | nindent 12 }}
      volumes:
        - {name: state, emptyDir: {}}
        {{- include "klogtrace.volumes" . | nindent 8 }}
{{- end }}
