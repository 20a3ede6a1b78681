cause: access
reason: forbidden
title: 'admission refused a lease'
means: 'An admission policy or a quota denied a request for a lease, or its namespace is being deleted.'
source: k8s.io/apiserver, admission/plugin (policy/validating, resourcequota and namespace/lifecycle)
printed_by: [elector, kubelet, audit]
lines_needed: 3
lasting: 60s
brings: [own_lease, denials]
changes: [validatingadmissionpolicies, validatingadmissionpolicybindings]
patterns:
  - has: 'ValidatingAdmissionPolicy '
    matches: 'ValidatingAdmissionPolicy ''[^'']+''(?: with binding ''[^'']+'')? denied request'
  - has: 'is forbidden: exceeded quota'
    matches: 'exceeded quota: [^,"]+'
  - has: 'because it is being terminated'
    matches: 'namespace \S+ because it is being terminated'
advice:
  - 'Take leases out of the policy or quota that the line names: kubectl get validatingadmissionpolicybindings,resourcequotas -A lists them.'
  - 'If the namespace is being deleted, remove the controller or give it another.'
lines:
  - 'Failed to update lock: leases.coordination.k8s.io "leader" is forbidden: ValidatingAdmissionPolicy ''labels'' with binding ''all'' denied request: no label'
  - 'error initially creating leader election record: leases.coordination.k8s.io "leader" is forbidden: exceeded quota: few, requested: count/leases.coordination.k8s.io=1'
  - 'leases.coordination.k8s.io "leader" is forbidden: unable to create new content in namespace shop because it is being terminated'
