{{/* The three limits, in MiB. "Memory" in docs/kubernetes.md gives the reason for each term. */}}
{{- define "klogtrace.memory" -}}
{{- if dig "limits" "memory" "" .Values.resources }}
  {{- fail "resources.limits.memory is derived: set queue.size, queue.consumers or baseHeapMiB" }}
{{- end }}
{{- $perBatchInFlight := 14 }}
{{- $perQueuedBatch := 1 }}
{{- $program := 64 }}

{{- $queues := 1 }}
{{- $inFlight := .Values.queue.consumers }}
{{- if eq .Values.backend "tempo-loki" }}
  {{- $queues = 2 }}
  {{- $inFlight = add1 $inFlight }}
{{- end }}

{{- $heap := add .Values.baseHeapMiB (mul $perBatchInFlight $inFlight) }}
{{- $limiter := div (mul $heap 5) 4 }}
heap: {{ $heap }}
limiter: {{ $limiter }}
container: {{ add $limiter $program (mul $perQueuedBatch $queues .Values.queue.size) }}
{{- end }}
