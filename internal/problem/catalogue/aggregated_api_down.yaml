cause: server
reason: aggregated_api_down
title: 'an aggregated API is down'
means: 'Another server answers that API group, and does not. That breaks discovery, and the deletion of namespaces.'
source: kube-aggregator, controllers/status; client-go, discovery/discovery_client.go
printed_by: [server, exit]
culprit: server
bystander: true
pause: 5m
brings: [exit]
changes: [apiservices]
patterns:
  - has: ' failed with: failing or missing response'
    matches: 'v\w+\.(?P<culprit>\S+) failed with: failing or missing response'
  - has: 'unable to retrieve the complete list of server APIs'
    matches: 'unable to retrieve the complete list of server APIs: (?P<culprit>[^/ ]+)/'
advice:
  - 'kubectl get apiservices shows its service. Mend the pods behind that, or delete the APIService.'
lines:
  - 'v1beta1.metrics.k8s.io failed with: failing or missing response from https://10.96.0.7:443/apis/metrics.k8s.io/v1beta1'
