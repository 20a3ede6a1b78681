{{/* The keys that the Secret must have, with spaces between them. */}}
{{- define "klogtrace.secretKeys" -}}
{{- $keys := get (dict "none" list "basic" (list "username" "password") "bearer" (list "token")) .auth }}
{{- if .ca }}
  {{- $keys = append $keys "ca.crt" }}
{{- end }}
{{- if and $keys (not .secret) }}
  {{- fail (printf "credentials.secret must name a Secret with the keys: %s" (join ", " $keys)) }}
{{- end }}
{{- if and .secret (not $keys) }}
  {{- fail "credentials.secret is not used: set credentials.auth to basic or bearer, or credentials.ca to true" }}
{{- end }}
{{- join " " $keys }}
{{- end }}
