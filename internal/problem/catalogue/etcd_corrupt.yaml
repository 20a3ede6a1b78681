cause: storage
reason: etcd_corrupt
title: 'etcd''s data is damaged'
means: 'A member could not read its database or its log.'
source: etcd, etcdserver/bootstrap.go and storage/wal; bbolt, db.go
printed_by: [etcd, server, exit]
culprit: etcd_member
brings: [exit, storage, etcd_refused]
patterns:
  - has: 'failed to recover v3 backend from snapshot'
  - has: 'recovering backend from snapshot error'
  - has: 'failed to get all reachable pages'
  - has: 'walpb: crc mismatch'
  - has: 'wal: crc mismatch'
  - has: 'snap: crc mismatch'
  - has: 'max entry size limit exceeded'
  - has: 'Was the raft log corrupted, truncated, or lost'
  - has: ' already freed'
    matches: 'page \d+ already freed'
  - has: 'etcdserver: corrupt cluster'
  - has: 'found data inconsistency with peers'
  - has: 'database disk image is malformed'
advice:
  - 'Keep a copy of its data folder. If most members are well, remove this one with etcdctl member remove, empty its folder, and add it again.'
  - 'Otherwise restore a snapshot with etcdutl snapshot restore.'
lines:
  - 'panic: freepages: failed to get all reachable pages (page 12: multiple references)'
  - 'panic: tocommit(107) is out of range [lastIndex(84)]. Was the raft log corrupted, truncated, or lost?'
  - 'panic: page 312 already freed'
