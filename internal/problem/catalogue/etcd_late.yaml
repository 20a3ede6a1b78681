cause: storage
title: 'storage (etcd)'
means: 'etcd before 3.3 shows that it is slow only by late applies.'
source: etcd 3.2, etcdserver/server.go
printed_by: [etcd]
lines_needed: 5
follows: [disk, storage]
brings: [stall, leases]
patterns:
  - has: 'apply entries took too long'
    matches: 'apply entries took too long \[\d[\d.]*s'
advice:
  - 'Check etcd''s disk with iostat -x 1, and the CPU of its machine.'
lines:
  - 'etcdserver: apply entries took too long [3.46s for 3 entries]'
look_alikes:
  - 'etcdserver: apply entries took too long [120.4ms for 1 entries]'
