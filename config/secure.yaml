# Adds TLS, basic authentication and a tenant to tempo-loki.yaml. Give it as a second --config.
extensions:
  basicauth/backend:
    client_auth: {username: "${env:BACKEND_USER}", password: "${env:BACKEND_PASSWORD}"}

exporters:
  otlp_http/tempo: &secure
    auth: {authenticator: basicauth/backend}
    tls: {ca_file: "${env:BACKEND_CA:-}"}
    headers: {X-Scope-OrgID: "${env:BACKEND_TENANT:-klogtrace}"}
  otlp_http/loki: *secure

service:
  extensions: [file_storage, health_check, basicauth/backend]
