cause: network
reason: no_route
title: 'there was no route to the server'
means: 'A holder''s packets found no way to the address in its kubeconfig.'
source: Go, net/net.go
printed_by: [elector, kubelet]
follows: [restart, freeze]
lines_needed: 3
lasting: 60s
brings: [own_lease]
patterns:
  - has: 'connect: no route to host'
    matches: '/leases[/?"][^ ]*:? (?P<quote>dial tcp \S+ connect: no route to host)'
  - has: 'connect: network is unreachable'
    matches: '/leases[/?"][^ ]*:? (?P<quote>dial tcp \S+ connect: network is unreachable)'
advice:
  - 'On that node, try ip route get ADDRESS. Check that the machine or the virtual address is up, and the firewall.'
lines:
  - 'error retrieving resource lock shop/leader: Get "https://api.corp.test:6443/apis/coordination.k8s.io/v1/namespaces/shop/leases/leader?timeout=5s": dial tcp 10.0.0.1:6443: connect: no route to host'
