# Has a node's jaeger.yaml or tempo-loki.yaml send its evidence to analyser.yaml, in place of judging it. Give it as a second --config.
extensions:
  bearertokenauth/analyser: {filename: "${env:ANALYSER_TOKEN_FILE:-/etc/klogtrace-analyser/token}"}

receivers:
  nop:

exporters:
  # While the analyser is away, the evidence waits in the log files.
  otlp_http/analyser:
    endpoint: ${env:ANALYSER_URL:-http://localhost:4320}
    auth: {authenticator: bearertokenauth/analyser}
    timeout: 10s # the analyser holds up its input for 5 s at most, and one on a dead node never answers
    compression: snappy
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}

service:
  extensions: [file_storage, health_check, bearertokenauth/analyser]
  pipelines:
    traces/analysis: {exporters: [otlp_http/analyser]}
    logs/analysis: {exporters: [otlp_http/analyser]}
    # The node's own kube_stall gets nothing, but still sends the findings that it has stored.
    traces/idle: {receivers: [nop], exporters: [kube_stall]}
    logs/idle: {receivers: [nop], exporters: [kube_stall]}
