#!/bin/sh
# Runs the distro on $LOG, or on the samples, until it has read everything.
set -eu

export OUT=klogtrace-out
if [ -n "${LOG:-}" ]; then
	set -- "$LOG"
	if [ ! -f "$LOG" ] || [ ! -r "$LOG" ]; then
		echo "make run: LOG must name a file that can be read: $LOG" >&2
		exit 1
	fi
	pattern=$(printf '%s' "$LOG" | sed 's/[][*?{}\\]/\\&/g')
else
	pattern='testdata/samples/*.txt'
	set -- testdata/samples/*.txt
fi

mkdir -p "$OUT"
own_log=$OUT/collector.log
: >"$own_log"
LOG=$pattern bin/otelcol-klogtrace --config config/files.yaml 2>"$own_log" &
collector=$!
trap 'kill "$collector" 2>/dev/null' EXIT
trap 'exit 130' INT TERM

until grep -q 'Caught up with the log files' "$own_log"; do
	if ! kill -0 "$collector" 2>/dev/null; then
		cat "$own_log" >&2
		exit 1
	fi
	sleep 0.2
done
kill "$collector"
wait "$collector"
trap - EXIT

awk -F '\t' '$2 == "warn" || $2 == "error" { print $2 ": " $3; failed += $2 == "error" } END { exit failed }' "$own_log" >&2
count() { sed -n "s/.*Caught up.*\"$1\": \([0-9]*\).*/\1/p" "$own_log"; }
spans=$(grep -v kubestallconnector "$OUT/traces.jsonl" | grep -o '"spanId":' | wc -l | tr -d ' ')
echo "The collector read $(count records) records and $(count blocks) Trace blocks, which gave $spans spans."
if [ "$spans" -eq 0 ]; then
	echo "Either no request was slow, or the verbosity is too low: from Kubernetes 1.31, blocks need -v=2 or --vmodule=trace=2. The audit log needs neither."
fi
echo "OTLP: $OUT/traces.jsonl and $OUT/logs.jsonl"

echo
bin/klogtrace report -- "$@" 2>/dev/null
bin/klogtrace report --format html -- "$@" 2>/dev/null >"$OUT/report.html"
echo
echo "HTML report: $OUT/report.html"
