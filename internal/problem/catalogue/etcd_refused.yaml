cause: storage
reason: etcd_unavailable
title: 'etcd was unavailable'
means: 'Nothing listened where the server dials etcd.'
source: grpc-go, clientconn.go
printed_by: [server]
only_explains: true
follows: [etcd_exit]
brings: [exit]
patterns:
  - has: 'connect: connection refused'
    matches: 'createTransport failed(?s:.*?)(?P<quote>dial tcp \S+:2379: connect: connection refused)'
advice:
  - 'See why etcd does not run: crictl ps -a --name etcd, and its log. Then check --etcd-servers.'
lines:
  - 'grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused"'
look_alikes:
  - 'grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: operation was canceled"'
  - 'grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2399: connect: connection refused"'
