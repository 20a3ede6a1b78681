{{- if eq .Values.distribution "openshift" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "klogtrace.metadata" (list . dict) | nindent 2 }}
automountServiceAccountToken: false
---
# This constraint admits host folders, user 0 and spc_t. The container is still not privileged.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "klogtrace.metadata" (list . dict) | nindent 2 }}
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [privileged]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "klogtrace.metadata" (list . dict) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: klogtrace}
subjects:
  - {kind: ServiceAccount, name: klogtrace, namespace: {{ quote .Release.Namespace }}}
{{- end }}
