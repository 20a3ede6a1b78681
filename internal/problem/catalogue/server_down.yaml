cause: server
reason: server_down
title: 'no API server was listening'
means: 'A holder''s connections were refused.'
source: client-go, tools/leaderelection/leaderelection.go
printed_by: [elector, kubelet]
lines_needed: 3
lasting: 2m
follows: [restart, freeze, exit, stop]
brings: [own_lease, exit]
patterns:
  - has: 'connect: connection refused'
    matches: '/(?:leases|endpoints|configmaps)[/?"][^ ]*:? (?P<quote>dial tcp \S+ connect: connection refused)'
advice:
  - 'See why the server at that address did not run: crictl ps -a --name kube-apiserver, and its previous log. If it did, check the address in the client''s kubeconfig.'
lines:
  - 'error retrieving resource lock shop/leader: Get "https://api.corp.test:6443/apis/coordination.k8s.io/v1/namespaces/shop/leases/leader?timeout=5s": dial tcp 10.0.0.1:6443: connect: connection refused'
look_alikes:
  - 'Failed to update lock: Internal error occurred: failed calling webhook "a": Post "https://a/b": dial tcp 10.0.0.7:443: connect: connection refused'
