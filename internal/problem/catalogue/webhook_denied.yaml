cause: webhook
reason: webhook_denied
title: 'denials by webhook'
means: 'An admission webhook refused the renewal of a lease.'
source: k8s.io/apiserver, admission/plugin/webhook/errors
printed_by: [elector, kubelet]
culprit: webhook
lines_needed: 3
lasting: 60s
brings: [own_lease, denials]
changes: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
patterns:
  - has: 'denied the request'
    matches: 'admission webhook "(?P<culprit>[^"]+)" denied the request'
advice:
  - 'Take leases out of the rules of {culprit}, or exempt them in its policy.'
lines:
  - 'Failed to update lock: admission webhook "check.corp.test" denied the request: no label'
