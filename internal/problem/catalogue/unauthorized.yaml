cause: access
reason: unauthorized
title: 'a client''s credentials were refused'
means: 'The server answered 401 to a request for a lease.'
source: client-go, tools/leaderelection/leaderelection.go
printed_by: [elector, kubelet]
lines_needed: 3
lasting: 60s
follows: [restart, freeze, silence]
brings: [own_lease, denials]
patterns:
  - has: ': Unauthorized'
    matches: ': (?P<quote>Unauthorized)\b'
  - has: 'err="Unauthorized"'
advice:
  - 'The server says why after "Unable to authenticate the request", in its own log.'
  - 'Check the dates of the client''s certificate or token, that its service account still exists, and the clocks.'
lines:
  - 'error retrieving resource lock shop/leader: Unauthorized'
