{{/*
The three limits, in MiB. A queued batch is allowed 1, since its file is mapped into memory.
One in flight gets 14: its decoded, encoded and compressed forms, and a zstd encoder of 10.
The analysis's receiver gets 24, and the program's own file 64.
The limiter holds back reading at four fifths of its limit, which is GOMEMLIMIT.
*/}}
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
