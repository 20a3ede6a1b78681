cause: access
reason: certificate_expired
title: 'a certificate has expired'
means: 'A program refused the certificate of the server or etcd member that it needs.'
source: Go, crypto/x509/verify.go
printed_by: [server, etcd, elector, kubelet, exit]
lines_needed: 3
lasting: 15s
brings: [exit, storage, own_lease, restart, server_down]
patterns:
  - has: 'certificate has expired or is not yet valid'
    matches: '(?:handshake failed|/leases/|command failed|Unable to perform|https://(?:127\.0\.0\.1|localhost|\[::1\]):\d+/api)(?s:.*?)(?P<quote>certificate has expired or is not yet valid(?:: current time \S+ is after [\dTZ:+-]+|$|[^:]))'
advice:
  - 'See which one it is with kubeadm certs check-expiration, or openssl x509 -noout -enddate -in FILE.'
  - 'Renew it (kubeadm certs renew all, or k3s certificate rotate), and restart the programs that use it.'
lines:
  - 'grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: connection error: desc = "transport: authentication handshake failed: x509: certificate has expired or is not yet valid: current time 2026-05-02T10:00:00Z is after 2026-05-01T09:00:00Z"'
  - 'error retrieving resource lock shop/leader: Get "https://api.corp.test:6443/apis/coordination.k8s.io/v1/namespaces/shop/leases/leader?timeout=5s": x509: certificate has expired or is not yet valid'
look_alikes:
  - 'failed to fetch https://charts.corp.test: x509: certificate has expired or is not yet valid: current time 2026-05-02T10:00:00Z is after 2026-05-01T09:00:00Z'
