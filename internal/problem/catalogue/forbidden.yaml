cause: access
reason: forbidden
title: 'a client may not use its lease'
means: 'The authorizer refused a request for a lease.'
source: k8s.io/apiserver, endpoints/handlers/responsewriters/errors.go
printed_by: [elector, kubelet, audit]
culprit: client
lines_needed: 3
lasting: 60s
follows: [restart]
brings: [own_lease, denials]
changes: [roles, clusterroles, rolebindings, clusterrolebindings]
patterns:
  - has: 'is forbidden: User'
    matches: 'User "(?P<culprit>[^"]+)" cannot \w+ resource "(?:leases|endpoints|configmaps)"(?: in API group "[^"]*")?(?: in the namespace "[^"]*")?(?:: can only access node lease[a-z ]*)?'
advice:
  - 'Check with kubectl auth can-i update leases -n NAMESPACE --as {culprit}. A holder needs get, create and update, from a Role that is bound to it.'
  - 'For a node, its name must be the one in its kubelet''s certificate: see --hostname-override.'
lines:
  - 'error retrieving resource lock shop/leader: leases.coordination.k8s.io "leader" is forbidden: User "system:serviceaccount:shop:op" cannot get resource "leases" in API group "coordination.k8s.io" in the namespace "shop"'
look_alikes:
  - 'pods is forbidden: User "a" cannot list resource "pods" in API group ""'
