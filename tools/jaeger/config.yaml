# A Jaeger on 127.0.0.1, for "make demo" and "make e2e".
extensions:
  jaeger_storage:
    backends:
      # Not the memory store, in which error=true finds nothing. Not ephemeral, since kill -9 would leave its files in /tmp.
      spans: {badger: {ephemeral: false, directories: {keys: "${env:JAEGER_DATA:-jaeger-data}", values: "${env:JAEGER_DATA:-jaeger-data}"}}}
  jaeger_query:
    storage: {traces: spans}
    enable_tracing: false
    ui: {assets_path: "${env:JAEGER_UI:-}"}
    http: {endpoint: "127.0.0.1:${env:JAEGER_UI_PORT}"}
    grpc: {endpoint: "127.0.0.1:0"}

receivers:
  otlp: {protocols: {http: {endpoint: "127.0.0.1:${env:JAEGER_OTLP_PORT}"}}}

exporters:
  jaeger_storage_exporter: {trace_storage: spans}

service:
  extensions: [jaeger_storage, jaeger_query]
  telemetry: {metrics: {level: none}}
  pipelines:
    traces: {receivers: [otlp], exporters: [jaeger_storage_exporter]}
