cause: webhook
reason: webhook_certificate
title: 'a bad certificate at webhook'
means: 'The server does not trust the certificate of an admission webhook.'
source: k8s.io/apiserver, util/webhook/error.go
printed_by: [server, elector, kubelet, audit]
culprit: webhook
only_explains: true
brings: [own_lease]
changes: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
patterns:
  - has: 'failed calling '
    then: ['x509: ']
    matches: 'failed calling (?:admission )?webhook "(?P<culprit>[^"]+)"(?s:.*?)(?P<quote>x509: [^"]*)'
advice:
  - 'Compare the caBundle in the configuration of {culprit} with the certificate that its pods serve, and check its dates.'
  - 'Keep leases and kube-system out of its rules.'
lines:
  - 'Failed to update lock: Internal error occurred: failed calling webhook "check.corp.test": failed to call webhook: Post "https://check.a.svc:443/?timeout=10s": tls: failed to verify certificate: x509: certificate signed by unknown authority'
