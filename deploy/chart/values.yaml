# docs/kubernetes.md explains these.

image: klogtrace
imagePullSecrets: [] # names of Secrets

distribution: kubeadm # or k3s, rke2, openshift, talos
clusterName: ""
auditPath: "" # kube-apiserver's --audit-log-path, if it is not the distribution's usual one
auditEvents: brief # or notable, all
k3sLogPath: /var/log/k3s.log

backend: jaeger # or tempo-loki
urls:
  jaeger: http://jaeger.observability.svc:4318
  tempo: http://tempo.observability.svc:4318
  loki: http://loki.observability.svc:3100/otlp
tenant: "" # sent as X-Scope-OrgID
credentials:
  secret: "" # a Secret in the release's namespace
  auth: none # basic reads its keys "username" and "password", and bearer its key "token"
  ca: false # true trusts its key "ca.crt"

# One pod that judges the whole cluster. Without it each node is judged alone.
analyser:
  enabled: true
  secret: "" # a Secret whose key "token" the nodes must show; by default the chart makes one
  nodeSelector: {}
  tolerations: []

podMonitor:
  enabled: false
  interval: 2s # it adds to the time until an alert fires
  labels: {}
rules:
  enabled: false
  labels: {}

# The memory limits follow from these three.
queue:
  enabled: false # the log files are the queue; true is for those that rotate away sooner than an outage ends
  size: 200 # batches on disk, for each back end
  consumers: 4 # batches of spans in flight
baseHeapMiB: 120

resources:
  requests: {cpu: 20m, memory: 128Mi}
  limits: {cpu: 500m}

nodeRoles: [] # control-plane, and on OpenShift master too
tolerations: [{operator: Exists}] # nodeRoles picks the nodes, and distributions taint them in many ways
seLinuxType: "" # spc_t on OpenShift

env: [] # more variables for the container
config: {} # collector configuration, merged in last
