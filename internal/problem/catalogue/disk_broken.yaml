cause: host
title: 'a disk failed'
means: 'A read or write under etcd or a server failed, or the kernel has made the file system read-only.'
source: Go, syscall; etcd, etcdserver/raft.go
printed_by: [exit]
culprit: node
pause: 6m
brings: [exit, storage, etcd_refused, restart]
patterns:
  - has: 'input/output error'
  - has: 'read-only file system'
advice:
  - 'dmesg -T on that node shows the device, and findmnt -T /var/lib/etcd whether it is still writable. Replace the member if the disk is lost.'
lines:
  - '{"level":"fatal","msg":"failed to save Raft hard state and entries","error":"write /var/lib/etcd/member/wal/0.wal: input/output error"}'
