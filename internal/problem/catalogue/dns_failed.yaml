cause: network
reason: dns_failed
title: 'the server''s name did not resolve'
means: 'A holder could not look up the address in its kubeconfig.'
source: Go, net/net.go
printed_by: [elector, kubelet]
lines_needed: 3
lasting: 60s
brings: [own_lease]
patterns:
  - has: 'dial tcp: lookup '
    matches: '/leases[/?"][^ ]*:? (?P<quote>dial tcp: lookup [^"]*)'
advice:
  - 'On that node, try getent hosts NAME, and check /etc/resolv.conf and the record itself.'
lines:
  - 'error retrieving resource lock shop/leader: Get "https://api.corp.test:6443/apis/coordination.k8s.io/v1/namespaces/shop/leases/leader?timeout=5s": dial tcp: lookup api.corp.test on 10.0.0.2:53: no such host'
