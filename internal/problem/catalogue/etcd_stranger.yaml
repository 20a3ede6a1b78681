cause: storage
reason: etcd_membership_change
title: 'an etcd member does not belong to its cluster'
means: 'Its data folder or its flags disagree with the other members, as after it was removed or its folder was emptied.'
source: etcd, etcdserver/bootstrap.go and etcdserver/api/rafthttp
printed_by: [etcd, exit]
culprit: etcd_member
pause: 6m
brings: [exit, storage, etcd_refused]
patterns:
  - has: 'has already been bootstrapped'
  - has: 'error validating peerURLs'
advice:
  - 'On a member that is well, run etcdctl member remove for this one, and then etcdctl member add --learner.'
  - 'Empty its data folder, and start it with the flags that the last command prints.'
lines:
  - '{"level":"fatal","msg":"discovery failed","error":"member 91c4e07ab55d3f10 has already been bootstrapped"}'
