cause: host
reason: clock_wrong
title: 'a clock is behind'
means: 'A certificate or a token seems to come from the future.'
source: Go, crypto/x509/verify.go; Kubernetes, pkg/serviceaccount/claims.go
printed_by: [server, etcd, elector, kubelet, exit]
bystander: true
brings: [exit, own_lease, unauthorized, denials, storage, restart]
patterns:
  - has: 'certificate has expired or is not yet valid'
    matches: 'current time \S+ is before [\dTZ:+-]+'
  - has: 'service account token is not valid yet'
advice:
  - 'Compare date -u on the nodes, and check timedatectl or chronyc tracking.'
  - 'Set the clock. If certificates were made while one was ahead, issue them anew.'
lines:
  - 'error retrieving resource lock shop/leader: Get "https://api.corp.test:6443/apis/coordination.k8s.io/v1/namespaces/shop/leases/leader?timeout=5s": x509: certificate has expired or is not yet valid: current time 2026-05-01T08:00:00Z is before 2026-05-01T09:00:00Z'
  - '"Unable to authenticate the request" err="[invalid bearer token, service account token is not valid yet]"'
look_alikes:
  - 'prober found high clock drift'
