cause: host
reason: out_of_files
title: 'a program ran out of file descriptors'
means: 'A server or an etcd member can accept no connection.'
source: Go, net/http/server.go
printed_by: [server, etcd, exit]
culprit: node
lines_needed: 3
brings: [exit, stall, leases, storage, failures]
patterns:
  - has: 'too many open files'
advice:
  - 'Compare ls /proc/PID/fd | wc -l with its limit, and raise LimitNOFILE. ss -tnp shows who holds the connections.'
lines:
  - 'http: Accept error: accept tcp [::]:6443: accept4: too many open files; retrying in 1s'
