cause: host
reason: address_gone
title: 'a node no longer has its address'
means: 'A program is set to listen on an address that its node lacks.'
source: etcd, embed/etcd.go; k8s.io/apiserver, server/options/serving.go
printed_by: [exit]
culprit: node
pause: 6m
brings: [exit, etcd_refused, server_down]
patterns:
  - has: 'cannot assign requested address'
    matches: 'listen tcp \S+ bind: cannot assign requested address'
advice:
  - 'Compare ip address with the flags. Give the node its old address again, or change the flags, the certificates and the peer URL (etcdctl member update).'
lines:
  - 'etcdmain: listen tcp 10.0.0.11:2380: bind: cannot assign requested address'
