cause: access
reason: certificate_invalid
title: 'a certificate is not trusted, or is for another name'
means: 'A program and the server or etcd member that it needs did not accept each other''s certificate.'
source: Go, crypto/x509/verify.go
printed_by: [server, elector, kubelet, exit]
lines_needed: 3
lasting: 30s
brings: [exit, storage, own_lease, restart]
patterns:
  - has: 'certificate signed by unknown authority'
    matches: '(?:handshake failed|/leases/|command failed)(?s:.*?)(?P<quote>certificate signed by unknown authority[^"]*)'
  - has: 'certificate is valid for'
    matches: '(?:handshake failed|/leases/|command failed)(?s:.*?)(?P<quote>certificate is valid for[^"]*)'
  - has: 'remote error: tls: '
    matches: '(?:createTransport failed|/leases/)(?s:.*?)(?P<quote>remote error: tls: (?:bad certificate|unknown certificate authority|certificate required))'
advice:
  - 'Compare the CA in the program''s kubeconfig or --etcd-cafile with the issuer that openssl s_client -connect HOST:PORT shows.'
  - 'For a missing name, issue the certificate anew with it, as with kubeadm init phase certs apiserver --apiserver-cert-extra-sans NAME.'
lines:
  - 'error retrieving resource lock shop/leader: Get "https://api.corp.test:6443/apis/coordination.k8s.io/v1/namespaces/shop/leases/leader?timeout=5s": x509: certificate signed by unknown authority'
  - 'error retrieving resource lock shop/leader: Get "https://api.corp.test:6443/apis/coordination.k8s.io/v1/namespaces/shop/leases/leader?timeout=5s": tls: failed to verify certificate: x509: certificate is valid for 10.96.0.1, not 10.0.0.9'
  - 'grpc: addrConn.createTransport failed to connect to {Addr: "10.0.0.5:2379"}. Err: connection error: desc = "error reading server preface: remote error: tls: bad certificate"'
look_alikes:
  - 'pulling image: x509: certificate signed by unknown authority'
