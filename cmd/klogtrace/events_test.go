package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestAuditEventsInsideExports(t *testing.T) {
	event := strings.TrimSpace(logtest.Event{Took: time.Second}.String())
	want := logtest.Decode(event).Spans
	require.Len(t, want, 1)
	for name, export := range map[string]string{
		"CloudWatch JSON": fmt.Sprintf(`{"events":[{"logStreamName":"kube-apiserver-audit-1","timestamp":1775563201000,"message":%q}]}`, event),
		"CloudWatch text": "2026-04-07T12:00:01.000000+00:00 kube-apiserver-audit-1 " + event,
		"Insights CSV":    "@timestamp,@message\n2026-04-07 12:00:01.000,\"" + strings.ReplaceAll(event, `"`, `""`) + `"`,
		"Insights JSON":   logtest.Indented(`[{"@timestamp":"2026-04-07 12:00:01.000","@message":` + event + `}]`),
		"Azure":           fmt.Sprintf(`{"category":"kube-audit","resourceId":"/a/b","time":"2026-04-07T12:00:01Z","properties":{"log":%q,"pod":"kube-apiserver-1"}}`, event),
		"Google":          `[{"insertId":"a","timestamp":"2026-04-07T12:00:01Z","jsonPayload":` + event + `}]`,
	} {
		got, summary := convertToFolder(t, export, "-")
		assert.Equal(t, want, got.Spans, name)
		assert.Contains(t, summary, "1 record, 1 audit event and 0 Trace blocks, which gave 1 span.", name)
	}
}

func TestRequestWithABlockAndAnEventCountsOnce(t *testing.T) {
	const node = "lab/v1.34-verbose/logs/cp-1/"
	slow := func(names ...string) int64 {
		for i := range names {
			names[i] = logtest.Path(t, node+names[i]+".log.gz")
		}
		return reportJSON(t, names...).Get(`slowest_clients.#(name%"backup-agent*").requests`).Int()
	}
	assert.Greater(t, slow("kube-apiserver"), int64(100))
	assert.Equal(t, slow("audit"), slow("kube-apiserver", "audit"))
	assert.Equal(t, slow("audit"), slow("audit", "kube-apiserver"))
}

func TestSecretInARequestReachesNoReport(t *testing.T) {
	var log strings.Builder
	for i := range 6 {
		secret := strings.Repeat("etcdserver: request timed out hunter2 ", 1+i*3000)
		event := logtest.Event{Agent: fmt.Sprint("client", i), Took: 10 * time.Second, Status: 504, Object: `{"data":"` + secret + `"}`}.String()
		log.WriteString(event + event[:len(event)-100] + "\n")
	}
	for format := range reportFormats {
		got := succeed(t, log.String(), "report", "--format", format, "-")
		assert.Regexp(t, `client\d`, got.out, format)
		assert.NotContains(t, got.out+got.err, "hunter2", format)
	}
}
