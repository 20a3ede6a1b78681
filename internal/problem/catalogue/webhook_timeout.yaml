cause: webhook
reason: webhook_timeout
title: 'time-outs of webhook'
means: 'An admission webhook did not answer in time.'
source: k8s.io/apiserver, util/webhook/error.go
printed_by: [server, elector, kubelet, audit]
culprit: webhook
only_explains: true
brings: [own_lease]
changes: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
patterns:
  - has: 'failed calling '
    then: [': context deadline exceeded', ': net/http: request canceled', ' i/o timeout']
    matches: 'failed calling (?:admission )?webhook "(?P<culprit>[^"]+)"(?s:.*?)(?P<quote>": (?:context deadline exceeded|net/http: request canceled|dial tcp \S+ i/o timeout))'
advice:
  - 'Check the pods behind {culprit}, and the way to them from the servers. Lower its timeoutSeconds: with failurePolicy: Ignore, each write still waits that long.'
  - 'Keep leases and kube-system out of its rules.'
lines:
  - 'Failed to update lock: Internal error occurred: failed calling webhook "check.corp.test": failed to call webhook: Post "https://check.a.svc:443/?timeout=10s": context deadline exceeded'
