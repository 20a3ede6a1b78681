# The baseline for audit logs: stock components only (contrib v0.165.0). Logs only, no spans.
# IN names the files to read.
receivers:
  file_log:
    include: ["${env:IN}"]
    start_at: beginning
    retry_on_failure: {enabled: true, max_elapsed_time: 0}
    operators:
      - type: json_parser
        timestamp: {parse_from: attributes.stageTimestamp, layout_type: gotime, layout: '2006-01-02T15:04:05.999999Z07:00'}

exporters:
  nop:

service:
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: 127.0.0.1
                port: ${env:METRICS_PORT}
  pipelines:
    logs: {receivers: [file_log], exporters: [nop]}
