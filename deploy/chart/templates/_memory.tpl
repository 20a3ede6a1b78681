{{/* The three limits, in MiB. "Memory" in docs/kubernetes.md gives the reason for each term. */}}
{{- define "klogtrace.memory" -}}
{{- if dig "limits" "memory" "" .Values.resources }}
  {{- fail "resources.limits.memory is derived: set queue.size, queue.consumers or baseHeapMiB" }}
{{- end }}
{{- $perBatchInFlight := 14 }}
{{- $perQueuedBatch := 1 }}
{{- $secondReader := 24 }}
{{- $program := 64 }}

{{- $backends := len (splitList "-" .Values.backend) }}
{{- $inFlight := $backends }}
{{- $queued := 0 }}
{{- if .Values.queue.enabled }}
  {{- $inFlight = add .Values.queue.consumers (sub $backends 1) }}
  {{- $queued = mul $backends .Values.queue.size }}
{{- end }}

{{- $heap := add .Values.baseHeapMiB $secondReader (mul $perBatchInFlight $inFlight) }}
{{- $limiter := div (mul $heap 5) 4 }}
heap: {{ $heap }}
limiter: {{ $limiter }}
container: {{ add $limiter $program (mul $perQueuedBatch $queued) }}
{{- end }}
