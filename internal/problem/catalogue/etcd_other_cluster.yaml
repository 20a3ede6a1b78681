cause: storage
reason: etcd_membership_change
title: 'etcd members of two clusters talk to each other'
means: 'One was started as a new cluster, or restored by itself, at an address that the others still use.'
source: etcd, etcdserver/api/rafthttp/http.go and stream.go
printed_by: [etcd]
bystander: true
brings: [exit, election]
patterns:
  - has: 'cluster ID mismatch'
advice:
  - 'Compare cluster_id in etcdctl endpoint status -w json of each member. Remove the odd one, empty its data folder, and add it again.'
lines:
  - '{"level":"warn","msg":"request cluster ID mismatch","local-member-id":"91c4e07ab55d3f10"}'
