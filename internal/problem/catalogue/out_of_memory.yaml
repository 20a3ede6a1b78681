cause: host
reason: out_of_memory
title: 'a node ran out of memory'
means: 'The kernel killed a program of the control plane, or refused it memory.'
source: Linux, mm/oom_kill.c; systemd, src/core/unit.c; Go, runtime/mem_linux.go
printed_by: [host, exit]
culprit: node
follows: [flood]
brings: [exit, restart, storage, server_down, leases, etcd_refused]
patterns:
  - has: 'ut of memory: Kill'
    matches: '[Oo]ut of memory: Kill(?:ed)? process \d+ \((?:kube-apiserver|etcd|k3s[\w-]*|kube-controller|kube-scheduler|kubelite)\)'
  - has: 'Failed with result ''oom-kill'''
    matches: '(?:kube-apiserver|etcd|k3s|rke2-server|kube-controller-manager|kube-scheduler)\.service: Failed with result ''oom-kill'''
  - has: 'fatal error: runtime: out of memory'
advice:
  - 'Give the node, or that pod, more memory. Large LISTs are what most often fills a server: klogtrace requests --by client shows who sent them.'
lines:
  - 'Out of memory: Killed process 2087 (kube-apiserver) total-vm:9120440kB'
  - 'Memory cgroup out of memory: Killed process 31 (etcd) total-vm:1kB'
look_alikes:
  - 'Memory cgroup out of memory: Killed process 31 (java) total-vm:1kB'
