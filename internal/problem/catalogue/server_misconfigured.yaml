cause: server
reason: server_misconfigured
title: 'a server could not start as it is configured'
means: 'It exited over a flag, a file or a port.'
source: component-base, cli/run.go; k8s.io/apiserver, server/options
printed_by: [exit]
culprit: server
only_servers: true
pause: 6m
brings: [exit, restart, server_down]
patterns:
  - has: 'unknown flag: '
    matches: 'unknown flag: [^"\n]*'
  - has: 'invalid argument "'
    matches: 'invalid argument "[^"\n]*'
  - has: 'unrecognized feature gate'
    matches: 'unrecognized feature gate[^"\n]*'
  - has: 'unable to load server certificate'
    matches: 'unable to load server certificate[^"\n]*'
  - has: 'unknown admission plugin'
    matches: 'unknown admission plugin[^"\n]*'
  - has: 'loading audit policy file'
    matches: 'loading audit policy file[^"\n]*'
  - has: 'is a required flag'
    matches: '[\w-]+ is a required flag'
  - has: 'failed to initialize admission'
    matches: 'failed to initialize admission[^"\n]*'
  - has: 'private key does not match public key'
  - has: 'failed to find any PEM data'
  - has: 'permission denied'
    matches: 'open /\S+ permission denied'
  - has: 'error while parsing file'
    matches: 'error while parsing file[^"\n]*'
  - has: 'bind: address already in use'
    matches: 'listen tcp \S+ bind: address already in use'
  - has: 'no such file or directory'
    matches: '(?:open|stat) /\S+ no such file or directory'
advice:
  - 'Correct what the line names in /etc/kubernetes/manifests/kube-apiserver.yaml, or wherever its flags are set. A file must also be mounted into its pod.'
  - 'For a port, ss -ltnp shows who has it.'
lines:
  - 'Error: unknown flag: --insecure-port'
  - '"command failed" err="failed to create listener: listen tcp 0.0.0.0:6443: bind: address already in use"'
  - 'Error: [service-account-issuer is a required flag, --service-account-signing-key-file and --service-account-issuer are required flags]'
