cause: server
reason: server_killed
title: 'the kubelet killed a server'
means: 'kube-apiserver failed its liveness or startup probe.'
source: Kubernetes, pkg/kubelet/kuberuntime/kuberuntime_manager.go
printed_by: [kubelet]
culprit: server
pause: 5m
follows: [storage, disk, flood]
brings: [restart, stop, server_down, leases]
patterns:
  - has: 'probe, will be restarted'
    matches: 'Container kube-apiserver failed \w+ probe, will be restarted'
advice:
  - 'kubectl get --raw "/livez?verbose" shows which check fails. It is most often etcd, or a lack of CPU.'
lines:
  - 'Container kube-apiserver failed liveness probe, will be restarted'
look_alikes:
  - 'Container web failed liveness probe, will be restarted'
