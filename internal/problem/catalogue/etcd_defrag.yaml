cause: storage
reason: etcd_defrag
title: 'etcd was being defragmented'
means: 'A member answers nothing while it rewrites its database.'
source: etcd, storage/backend/backend.go
printed_by: [etcd]
culprit: etcd_member
only_explains: true
pause: 5m
brings: [storage, stall, leases]
patterns:
  - has: 'defragmenting'
    matches: '(?:"msg":"|^)(?P<quote>(?:finished )?defragmenting)'
advice:
  - 'Defragment one member at a time with etcdctl defrag --endpoints MEMBER, the leader last, and only when much of its size is unused.'
lines:
  - '{"level":"info","msg":"finished defragmenting directory","took":"21s"}'
