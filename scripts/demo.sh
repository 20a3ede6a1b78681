#!/bin/sh
# Shows the samples, or $LOG, in a local Jaeger until it is interrupted.
set -eu

export JAEGER_UI_PORT="${JAEGER_UI_PORT:-16686}" JAEGER_OTLP_PORT="${JAEGER_OTLP_PORT:-4318}"
out=klogtrace-out
ui=$PWD/.tools/jaeger-ui
address=http://127.0.0.1:$JAEGER_UI_PORT
if [ -n "${LOG:-}" ]; then set -- "$LOG"; else set -- testdata/samples/*.txt; fi

mkdir -p "$out"
bin/klogtrace report --format html -- "$@" >"$out/report.html"
if [ ! -d "$ui" ] && command -v micromamba >/dev/null; then
	sh scripts/jaeger-ui.sh "$ui" || echo "make demo: could not get Jaeger's UI from conda-forge" >&2
fi
if [ -d "$ui" ]; then export JAEGER_UI="$ui"; fi

data=$(mktemp -d)
JAEGER_DATA=$data .tools/jaeger --config tools/jaeger/config.yaml >"$out/jaeger.log" 2>&1 &
jaeger=$!
trap 'kill "$jaeger" 2>/dev/null && wait "$jaeger" || true; rm -rf "$data"' EXIT
trap 'exit 0' INT TERM
until grep -q 'Everything is ready' "$out/jaeger.log"; do
	if ! kill -0 "$jaeger" 2>/dev/null; then
		tail -n 1 "$out/jaeger.log" >&2
		echo "make demo: Jaeger did not start. JAEGER_UI_PORT and JAEGER_OTLP_PORT choose other ports." >&2
		exit 1
	fi
	sleep 0.2
done
bin/klogtrace convert --shift-to-now --out "$out" --otlp "http://127.0.0.1:$JAEGER_OTLP_PORT/v1/traces" -- "$@"

echo
if [ -d "$ui" ]; then
	echo "Jaeger: $address/search?service=kube-apiserver&limit=500"
	echo "Try the tags kube.lease.name=kube-scheduler and error=true."
else
	echo "This Jaeger has no UI; with micromamba on the PATH, make demo gets one. Its API: $address/api/traces?service=kube-apiserver"
	echo "In a stock Jaeger, choose Upload on the search page and give it $out/traces.jsonl."
fi
echo "Timeline and span waterfalls: $PWD/$out/report.html"
echo "Press Ctrl-C to stop."
wait "$jaeger"
