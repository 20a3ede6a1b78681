cause: host
reason: disk_full
title: 'a disk is full'
means: 'The file system under etcd, kine or a server has no room. That is not etcd''s quota.'
source: etcd, etcdserver/raft.go and storage/wal; SQLite
printed_by: [etcd, server, exit]
culprit: node
brings: [exit, storage, etcd_refused, restart]
patterns:
  - has: 'no space left on device'
  - has: 'database or disk is full'
advice:
  - 'df -h and df -i on that node show which. Free room outside the data folder, and never delete files in member/wal.'
lines:
  - '{"level":"fatal","msg":"failed to save Raft hard state and entries","error":"no space left on device"}'
look_alikes:
  - 'etcdserver: mvcc: database space exceeded'
