cause: webhook
reason: webhook_conversion
title: 'a failing conversion webhook for'
means: 'No object of that kind can be read, and the server lists it again each second.'
source: k8s.io/apiserver, storage/cacher/cacher.go
printed_by: [server]
culprit: webhook
lines_needed: 10
lasting: 15s
brings: [failures]
changes: [customresourcedefinitions]
patterns:
  - has: 'conversion webhook for '
    matches: 'unexpected ListAndWatch error(?s:.*?)(?P<quote>conversion webhook for (?P<culprit>[^/ ]+)/\S+ Kind=\w+ failed)'
advice:
  - 'kubectl get crd NAME -o jsonpath={.spec.conversion} names its service. Mend the pods behind that, or delete the CRD if its operator is gone.'
lines:
  - 'cacher (jobs.corp.test): unexpected ListAndWatch error: failed to list corp.test/v1, Kind=Job: conversion webhook for corp.test/v2, Kind=Job failed: Post "https://a/convert": EOF; reinitializing...'
