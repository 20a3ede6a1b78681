extensions:
  # Not the image's own memory store, in which error=true finds nothing.
  jaeger_storage: {backends: {spans: {badger: {ephemeral: true}}}}
  jaeger_query:
    storage: {traces: spans}
    enable_tracing: false
    http: {endpoint: "0.0.0.0:16686"}
    grpc: {endpoint: "127.0.0.1:0"}

receivers:
  otlp: {protocols: {http: {endpoint: "0.0.0.0:4318"}}}

exporters:
  jaeger_storage_exporter: {trace_storage: spans}

service:
  extensions: [jaeger_storage, jaeger_query]
  telemetry: {metrics: {level: none}}
  pipelines:
    traces: {receivers: [otlp], exporters: [jaeger_storage_exporter]}
