cause: access
reason: certificate_expired
title: 'a client''s certificate has expired'
means: 'The server refused an expired client certificate. By itself that may be one stray client.'
source: k8s.io/apiserver, endpoints/filters/authentication.go
printed_by: [server]
bystander: true
brings: [unauthorized, denials]
patterns:
  - has: 'Unable to authenticate the request'
    matches: '(?P<quote>certificate has expired or is not yet valid(?:: current time \S+ is after [\dTZ:+-]+|$|[^:]))'
advice:
  - 'See which one it is with kubeadm certs check-expiration, or openssl x509 -noout -enddate -in FILE.'
  - 'Renew it (kubeadm certs renew all, or k3s certificate rotate), and restart the programs that use it.'
lines:
  - '"Unable to authenticate the request" err="[x509: certificate has expired or is not yet valid: current time 2026-05-02T10:00:00Z is after 2026-05-01T09:00:00Z]"'
look_alikes:
  - '"Unable to authenticate the request" err="invalid bearer token"'
