# Makes of jaeger.yaml or tempo-loki.yaml the one collector that judges a whole cluster. Give it as a second --config.
# It reads no file: each node sends it its evidence, with to-analyser.yaml.
extensions:
  bearertokenauth/analyser: {filename: "${env:ANALYSER_TOKEN_FILE:-/etc/klogtrace-analyser/token}"}

receivers:
  nop:
  otlp:
    protocols:
      http:
        endpoint: ${env:LISTEN_HOST:-localhost}:${env:ANALYSER_PORT:-4320}
        auth: {authenticator: bearertokenauth/analyser}

exporters:
  nop:

service:
  extensions: [file_storage, health_check, bearertokenauth/analyser]
  pipelines:
    traces/analysis: {receivers: [otlp]}
    logs/analysis: {receivers: [otlp]}
    # A second file cannot take a pipeline away.
    traces: {receivers: [nop], exporters: [nop]}
    logs: {receivers: [nop], exporters: [nop]}
