cause: storage
reason: sql_compaction_failing
title: 'kine''s compaction keeps failing'
means: 'The database grows without bound, and gets slower.'
source: kine, pkg/logstructured/sqllog/sql.go
printed_by: [server]
lines_needed: 3
pause: 11m
follows: [disk, sql_unavailable]
patterns:
  - has: 'Compact failed: '
    matches: 'Compact failed: [^"]*'
advice:
  - 'Check its size and its disk. Give compaction longer with KINE_COMPACT_TIMEOUT, or less to do with KINE_COMPACT_BATCH_SIZE.'
lines:
  - 'time="2026-05-01T08:00:00Z" level=error msg="Compact failed: failed to record compact revision: sql: transaction has already been committed or rolled back"'
