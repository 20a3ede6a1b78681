cause: storage
reason: etcd_member_stalled
title: 'one etcd member hung'
means: 'The others had a leader, and could not reach it. The requests that a server sent to it hung.'
source: etcd, etcdserver/cluster_util.go and api/rafthttp/probing_status.go
printed_by: [etcd]
culprit: etcd_member
only_explains: true
follows: [disk, flood, host, election]
brings: [partial_wait]
patterns:
  - has: 'failed to reach the peer URL'
    matches: '(?P<quote>failed to reach the peer URL)","address":"[^"]*","remote-member-id":"(?P<culprit>\w+)","error":"(?s:.*)(?:timeout|deadline)'
  - has: 'health check for peer'
    matches: '(?P<quote>health check for peer (?P<culprit>\w+) could not connect): read tcp \S+ i/o timeout'
  - has: 'prober detected unhealthy status'
    matches: '(?P<quote>prober detected unhealthy status)".*"remote-peer-id":"(?P<culprit>\w+)".*read tcp \S+ i/o timeout'
advice:
  - 'Look at the machine of {culprit}: whether it was paused, swapping or short of CPU. Until it is well, take it out of --etcd-servers.'
lines:
  - '{"level":"warn","msg":"failed to reach the peer URL","address":"https://10.0.0.3:2380/version","remote-member-id":"91c4e07ab55d3f10","error":"Get https://10.0.0.3:2380/version: net/http: TLS handshake timeout"}'
  - 'rafthttp: health check for peer 91c4e07ab55d3f10 could not connect: read tcp 10.0.0.1:40312->10.0.0.3:2380: i/o timeout'
look_alikes:
  - '{"level":"warn","msg":"failed to reach the peer URL","address":"https://10.0.0.3:2380/version","remote-member-id":"91c4e07ab55d3f10","error":"connect: connection refused"}'
