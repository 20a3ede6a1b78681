# What "klogtrace collect" and --cluster need. Bind these to the user who runs them:
#   kubectl create clusterrolebinding klogtrace-collect --clusterrole=klogtrace-collect --user=USER
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: klogtrace-collect}
rules:
  - {apiGroups: [""], resources: [pods, nodes, events], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list]}
---
# For the audit log and the journal. It opens all of a kubelet's API, which can run commands in pods: give it only to an admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: klogtrace-collect-nodes}
rules:
  - {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
