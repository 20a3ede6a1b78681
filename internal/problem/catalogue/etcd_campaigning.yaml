cause: storage
reason: etcd_unavailable
title: 'etcd was unavailable'
means: 'A member kept starting elections, and none ended.'
source: etcd-io/raft, raft.go
printed_by: [etcd]
lines_needed: 5
lasting: 15s
pause: 15s
follows: [storage, disk]
patterns:
  - has: 'is starting a new election at term'
advice:
  - 'See which members are away: etcdctl endpoint status --cluster. Most of them must be up and reach each other.'
  - 'If they are gone for good, restore a snapshot with etcdutl snapshot restore.'
lines:
  - '8e9e05c52164694d is starting a new election at term 9'
