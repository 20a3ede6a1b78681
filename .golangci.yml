version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard: # the "knows nothing of" column in design.md
      rules:
        components:
          files: ["**/receiver/**", "**/processor/**", "**/connector/**", "**/internal/collector/**", "!$test"]
          deny:
            - {pkg: github.com/klogtrace/klogtrace/cmd, desc: components know nothing of the command}
        kube:
          files: ["**/internal/kube/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        format:
          files: ["**/internal/format/**", "!$test"]
          deny:
            - {pkg: go.opentelemetry.io, desc: a grammar knows no pdata}
            - {pkg: os, desc: a grammar knows no files}
            - {pkg: io/fs, desc: a grammar knows no files}
            - {pkg: github.com/klogtrace/klogtrace/internal/decode, desc: decode depends on the grammars}
            - {pkg: github.com/klogtrace/klogtrace/internal/telemetry, desc: a grammar knows no pdata}
            - {pkg: github.com/klogtrace/klogtrace/internal/incident, desc: a grammar knows no analysis}
        decode:
          files: ["**/internal/decode/**", "!$test"]
          deny:
            - {pkg: go.opentelemetry.io, desc: decoding knows no pdata}
            - {pkg: github.com/klogtrace/klogtrace/internal/telemetry, desc: decoding knows no pdata}
            - {pkg: github.com/klogtrace/klogtrace/internal/incident, desc: decoding knows no analysis}
        charset:
          files: ["**/internal/decode/charset/**", "!$test"]
          deny:
            - {pkg: github.com/klogtrace/klogtrace, desc: bytes become text before anything knows what they say}
        telemetry:
          files: ["**/internal/telemetry/**", "!$test"]
          deny:
            - {pkg: github.com/klogtrace/klogtrace/internal/incident, desc: telemetry knows no analysis}
        incident:
          files: ["**/internal/incident/**", "!**/witness/**", "!$test"]
          deny:
            - {pkg: go.opentelemetry.io, desc: the analysis knows no pdata}
            - {pkg: github.com/klogtrace/klogtrace/internal/telemetry, desc: the analysis knows no pdata}
            - {pkg: github.com/klogtrace/klogtrace/internal/format, desc: the analysis knows no grammar}
            - {pkg: github.com/klogtrace/klogtrace/internal/decode, desc: the analysis knows no grammar}
        evidence:
          files: ["**/internal/incident/evidence/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/klogtrace/klogtrace/internal/kube]
        causes:
          files: ["**/internal/incident/*/**", "!**/explain/**", "!$test"]
          deny:
            - {pkg: github.com/klogtrace/klogtrace/internal/incident/explain, desc: only explain knows causes}
    forbidigo:
      forbid: [{pattern: '^time\.(Now|Since|Until)$', msg: the caller passes the time in}]
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gosec:
      # G104 repeats errcheck. G304 and G703 object to opening the files that a user names, which is the job.
      excludes: [G104, G304, G703]
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: {begin: false}
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^internal/(format|incident)/
      - linters: [errcheck]
        source: '^\s*defer [\w.]+\.Close\(\)$'
      - linters: [gosec]
        path: (_test\.go|logtest/.*|process/.*)$
        text: G(115|204|404)

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/klogtrace/klogtrace]
