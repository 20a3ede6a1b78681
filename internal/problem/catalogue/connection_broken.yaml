cause: network
reason: connection_broken
title: 'a client''s connection to the server was dead'
means: 'It kept using a connection that a load balancer or the network had dropped.'
source: Go, net/http and golang.org/x/net/http2
printed_by: [elector, kubelet]
follows: [restart, freeze, exit, storage, silence, stall]
lines_needed: 3
lasting: 60s
brings: [own_lease]
patterns:
  - has: 'use of closed network connection'
  - has: 'http2: client connection lost'
advice:
  - 'Restart that client. Raise the idle time-out of the load balancer in between. Clients before 1.19 do not notice a dead connection.'
lines:
  - 'error retrieving resource lock shop/leader: Get "https://api.corp.test:6443/apis/coordination.k8s.io/v1/namespaces/shop/leases/leader?timeout=5s": write tcp 10.0.1.5:39668->10.0.0.100:6443: use of closed network connection'
