# Where each distribution keeps its logs. What an entry leaves out is as config/jaeger.yaml has it.
#   logFiles, otherFiles: globs for kube-apiserver, and for etcd, the scheduler and the controller manager
#   auditPath, seLinuxType, nodeRoles: defaults for the values of those names
#   capabilities: those that reading its logs takes
kubeadm: {}

rke2:
  auditPath: /var/lib/rancher/rke2/server/logs/audit.log

# One process runs every component, and writes to k3sLogPath.
k3s:
  otherFiles: []
  auditPath: /var/lib/rancher/k3s/server/logs/audit.log

# etcd is no pod here. The audit folder is 0700, and belongs to the server's user.
talos:
  auditPath: /var/log/audit/kube/kube-apiserver.log
  capabilities: [DAC_OVERRIDE] # DAC_READ_SEARCH would also open files outside the mounts, by their handles

# The globs name each container, since sidecars and guard pods log beside them.
openshift:
  logFiles: /var/log/pods/openshift-kube-apiserver_kube-apiserver-*/kube-apiserver/*.log*
  otherFiles:
    - /var/log/pods/openshift-{etcd,kube-scheduler,kube-controller-manager}_*/{etcd,kube-scheduler,kube-controller-manager}/*.log*
  auditPath: /var/log/kube-apiserver/audit.log
  seLinuxType: spc_t
  nodeRoles: [control-plane, master] # an older node has only the second
