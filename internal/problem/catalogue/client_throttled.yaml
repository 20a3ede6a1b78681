cause: client
reason: client_throttled
title: 'a client throttled itself'
means: 'Its own rate limiter held back its lease''s renewals.'
source: client-go, rest/request.go
printed_by: [elector, kubelet]
only_explains: true
follows: [storage, flood, restart, freeze, stall]
brings: [own_lease]
patterns:
  - has: 'would exceed context deadline'
advice:
  - 'Give the election a client of its own, as resourcelock.NewFromKubeconfig does, or raise the program''s QPS and burst.'
lines:
  - 'error retrieving resource lock shop/leader: client rate limiter Wait returned an error: rate: Wait(n=1) would exceed context deadline'
look_alikes:
  - 'error retrieving resource lock shop/leader: client rate limiter Wait returned an error: context deadline exceeded'
