cause: storage
reason: encryption_failed
title: 'stored objects cannot be decrypted'
means: 'The server lacks the key, or cannot reach the KMS, with which an object was written.'
source: k8s.io/apiserver, storage/etcd3/store.go and server/options/encryptionconfig
printed_by: [server]
lines_needed: 5
brings: [exit, failures, restart]
patterns:
  - has: 'unable to transform key'
    matches: 'unable to transform key "[^"]*": [^";]*'
  - has: 'failed to decrypt DEK'
advice:
  - 'Put the old provider or key back into the file of --encryption-provider-config on every server, or start the KMS plugin.'
  - 'Before a key is removed, rewrite all with kubectl get secrets -A -o json | kubectl replace -f -.'
lines:
  - 'cacher (secrets): unexpected ListAndWatch error: failed to list *core.Secret: unable to transform key "/registry/secrets/a/b": no matching prefix found; reinitializing...'
