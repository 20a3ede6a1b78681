cause: storage
reason: sql_unavailable
title: 'kine''s database could not be reached'
means: 'kine could not connect to its SQL database.'
source: kine, pkg/endpoint/endpoint.go, pkg/drivers/generic and pkg/server/kv.go
printed_by: [server, exit]
brings: [exit, storage, stall, failures, leases, restart]
patterns:
  - has: 'building kine: '
    matches: 'building kine: [^"]*'
  - has: 'failed to create driver for'
    matches: 'failed to create driver for [^"]*(?:dial |connect)[^"]*'
  - has: 'SQLSTATE 53300'
  - has: 'rror while '
    matches: '[Ee]rror while (?:range|txn|compact)[^\n]*?(?P<quote>dial tcp [^"]*|failed to connect to [^"]*|driver: bad connection)'
  - has: 'Failed to ping database connection'
  - has: 'failed to ping connection'
advice:
  - 'From that node, connect to the database in --datastore-endpoint with its own client. Check that it runs, and its limit on connections.'
lines:
  - 'starting kubernetes: preparing server: creating storage endpoint: building kine: dial tcp 10.0.9.5:3306: connect: connection refused'
