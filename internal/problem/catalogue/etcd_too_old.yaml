cause: storage
title: 'an etcd member is older than its data'
means: 'etcd does not start on data that a later minor version has written.'
source: etcd, etcdserver/version/downgrade.go
printed_by: [exit]
culprit: etcd_member
pause: 6m
brings: [exit, storage, etcd_refused]
patterns:
  - has: 'lower than determined cluster version'
advice:
  - 'Start the later version again. To go back, run etcdctl downgrade enable first, or restore a snapshot from before the upgrade.'
lines:
  - '{"level":"panic","msg":"invalid downgrade; server version is lower than determined cluster version"}'
