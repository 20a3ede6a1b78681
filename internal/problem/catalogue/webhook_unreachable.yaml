cause: webhook
reason: webhook_unreachable
title: 'no connection to webhook'
means: 'Nothing answers behind the service of an admission webhook.'
source: k8s.io/apiserver, util/webhook/error.go
printed_by: [server, elector, kubelet, audit]
culprit: webhook
only_explains: true
brings: [own_lease]
changes: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
patterns:
  - has: 'failed calling '
    then: ['no endpoints available for service', '" not found', 'connection refused', 'no route to host', 'no such host']
    matches: 'failed calling (?:admission )?webhook "(?P<culprit>[^"]+)"(?s:.*?)(?P<quote>no endpoints available for service "[^"]*"|service "[^"]*" not found|connection refused|no route to host|no such host)'
advice:
  - 'Check the pods and endpoints behind {culprit}. kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations -o yaml names its service.'
  - 'Keep leases and kube-system out of its rules.'
lines:
  - 'Failed to update lock: Internal error occurred: failed calling webhook "check.corp.test": failed to call webhook: Post "https://check.a.svc:443/?timeout=10s": no endpoints available for service "check"'
