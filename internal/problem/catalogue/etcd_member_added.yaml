cause: storage
reason: etcd_membership_change
title: 'an etcd member was added before it ran'
means: 'A new member counts for the quorum from the moment at which it is added.'
source: etcd, etcdserver/api/membership/cluster.go
printed_by: [etcd]
only_explains: true
replayed_at_start: true
brings: [election]
patterns:
  - has: 'added member'
    matches: '(?P<quote>added member)(?:","cluster-id| [0-9a-f]+ \[)'
advice:
  - 'Add a member with etcdctl member add --learner, and promote it once it has caught up.'
lines:
  - '{"level":"info","msg":"added member","cluster-id":"5be1a0c4d2f97e33","added-peer-id":"91c4e07ab55d3f10"}'
