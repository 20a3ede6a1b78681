# Reads the files that LOG matches, and writes OTLP JSON into the folder OUT. "make run" uses it.
receivers:
  kube_apiserver_log:
    include: ["${env:LOG}"]
    start_at: beginning
    force_flush_period: 400ms # the files are finished, so nothing is worth waiting for

processors:
  kube_request:

connectors:
  kube_stall: {wait: 5m} # incidents come at the end, each once

exporters:
  file/traces:
    path: ${env:OUT}/traces.jsonl
  file/logs:
    path: ${env:OUT}/logs.jsonl

service:
  telemetry:
    metrics: {level: none}
    logs: {disable_stacktrace: true, disable_caller: true}
  pipelines:
    traces: {receivers: [kube_apiserver_log], processors: [kube_request], exporters: [file/traces, kube_stall]}
    logs: {receivers: [kube_apiserver_log], processors: [kube_request], exporters: [file/logs, kube_stall]}
    traces/incidents: {receivers: [kube_stall], exporters: [file/traces]}
