package report

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

var server = &evidence.Writer{Source: evidence.Source{Program: "kube-apiserver", Name: "cp-1"}}

// nthIncident is a minor one that is longer, and so worse, than those before it.
func nthIncident(n int) *explain.Incident {
	start := logtest.Noon.Add(time.Duration(n) * time.Minute)
	return &explain.Incident{
		Period: evidence.Period{Start: start, End: start.Add(time.Duration(n) * time.Millisecond)}, Severity: explain.Minor,
		Symptom:   "it stalled",
		Diagnosis: explain.Diagnosis{Cause: explain.Causes[0]},
	}
}

func withLostLeases(i *explain.Incident, prefix string, n int) *explain.Incident {
	i.Severity = explain.Critical
	for name := range n {
		i.Leases = append(i.Leases, &lease.Gap{Lease: apipath.Lease(prefix, fmt.Sprint(name)), Ending: lease.GaveUp, Server: server})
	}
	return i
}

func finish(t *testing.T, c *Collector) *Report {
	t.Helper()
	r := c.Finish(decode.Stats{}, nil)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

func written(t *testing.T, r *Report, format func(*Report, io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, format(r, &out))
	return out.String()
}

func TestEveryFormatCountsAllIncidentsAndShowsTheWorst(t *testing.T) {
	c := NewCollector(Options{Detail: true})
	c.addIncident(withLostLeases(nthIncident(601), "first", 15_000))
	for n := range 600 {
		c.addIncident(nthIncident(n + 1))
	}
	c.addIncident(withLostLeases(nthIncident(0), "last", 14_000))
	r := finish(t, c)

	assert.Equal(t, explain.Critical, r.Gravest())
	assert.Regexp(t, `^602 incidents\. (?s:.*)15,000 leases lost: .* lost a lease 14,000 times(?s:.*) 602 times, about every 60 s`, written(t, r, (*Report).WriteText))
	assert.Regexp(t, `(?s)Left out: 552 incidents.*Left out: 14,950 leases.*Left out: 13,950 leases.*Left out: 597 incidents`, written(t, r, (*Report).WriteMarkdown))
	assert.Contains(t, written(t, r, (*Report).WriteHTML), "the worst 500 of 602 incidents, and 20000 of their 29000 verdicts")
	assert.JSONEq(t, `[602,14000]`, gjson.Get(written(t, r, (*Report).WriteJSON), `[incidents.#,incidents.0.leases.#]`).Raw)
}

func TestLostLeasesAreCountedUpTo100000(t *testing.T) {
	for others, want := range map[int]string{39_999: "makes 99,999 leases in all", 40_001: "makes at least 100,000 leases in all"} {
		c := NewCollector(Options{OnlyWorst: true})
		c.addIncident(withLostLeases(nthIncident(1), "a", 60_000))
		c.addIncident(withLostLeases(nthIncident(0), "b", others))
		assert.Contains(t, finish(t, c).losses(), want)
	}
}

func TestJSONListsTheWorst100000IncidentsAndEveryFormatSaysSo(t *testing.T) {
	c := NewCollector(Options{})
	for n := range 100_001 {
		c.addIncident(nthIncident(n))
	}
	r := finish(t, c)
	assert.JSONEq(t, `[100000,"2026-04-07T12:01:00.000Z"]`, gjson.Get(written(t, r, (*Report).WriteJSON), `[incidents.#,incidents.0.start]`).Raw)
	for _, format := range []func(*Report, io.Writer) error{(*Report).WriteText, (*Report).WriteMarkdown, (*Report).WriteHTML} {
		assert.Contains(t, written(t, r, format), "only the worst 100000 of 100001 incidents")
	}
}

func TestPageStaysUnder20MBAndSaysWhatItLeftOut(t *testing.T) {
	long := strings.Repeat("<", 1500) // JSON writes each as six
	line := evidence.Line{Text: long}
	c := NewCollector(Options{Detail: true})
	for n := range 3000 {
		i, name := nthIncident(n), fmt.Sprint(n, long)
		i.Evidence = []evidence.Claim{{Lines: []evidence.Line{line, line, line, line, line}}}
		c.addIncident(withLostLeases(i, long, 5))
		fact := evidence.Fact{Period: i.Period, Line: line, Writer: server}
		c.addRequest(&evidence.Request{Fact: fact, Seen: evidence.AsBlock, UserAgent: name, Lines: []evidence.Line{line}})
		c.addSign(&evidence.Sign{Fact: fact, Kind: evidence.SlowSync})
		c.addSign(&evidence.Sign{Fact: fact, Kind: evidence.WebhookFailed, Name: name})
		c.bounds[name] = true
	}
	r := finish(t, c)
	page := written(t, r, (*Report).WriteHTML)
	assert.InDelta(t, 19_550_000, len(page), 50_000)
	for _, said := range []string{
		"the worst 175 of 3000 incidents, and 437 of their 875 verdicts", "leave out 2843 of 3000 requests",
		"the later of its many marks", "leaves out 2904 of 3000 webhooks", "leaves out 2952 more of these",
	} {
		assert.True(t, strings.Contains(page, said), said) //nolint:testifylint // a failure would print the page
	}
	assert.Len(t, []rune(r.Webhooks[0].Name), 512)
}

func TestRequestsForThePageTakeAtMost24MiB(t *testing.T) {
	var shown shownRequests
	lines := []evidence.Line{{Text: strings.Repeat("x", 1<<20-2000)}}
	for n := range 100 {
		shown.add(&evidence.Request{Fact: evidence.Fact{Period: nthIncident(n).Period}, Lines: lines})
	}
	shown.trim()
	require.Len(t, shown.kept, 24)
	assert.Equal(t, 76*time.Millisecond, shown.kept[23].Duration())
}

func TestMarksTakeAtMost8MiBOfEachKind(t *testing.T) {
	m := marks{tenures: map[string][]tenure{}}
	for n := range 100 {
		fact := evidence.Fact{Period: nthIncident(2 * n).Period, Line: evidence.Line{Text: strings.Repeat("x", 1<<20-1000)}}
		m.addSign(&evidence.Sign{Fact: fact, Kind: evidence.SlowSync})
		m.addRun(&evidence.Run{Kind: evidence.Renewing, First: fact.Line, Lease: apipath.Lease("a", "l"), Client: evidence.Client{Address: fmt.Sprint(n)}})
	}
	assert.Len(t, m.signs, 8)
	assert.Len(t, m.tenures["a/l"], 8)
	assert.True(t, m.cut)
}

func TestAHolderThatRenewsSeldomDoesNotUseUpTheMarks(t *testing.T) {
	m := marks{tenures: map[string][]tenure{}}
	for n := range 50_000 {
		at := evidence.Instant(logtest.Noon.Add(time.Duration(n) * 26 * time.Second))
		m.addRun(&evidence.Run{Period: at, Kind: evidence.Renewing, Lease: apipath.Lease("a", "l")})
	}
	assert.False(t, m.cut)
}

func TestNamesPastTheBoundOnPseudonymsAreSaid(t *testing.T) {
	for names, want := range map[int]bool{24: false, 25: true} {
		c := NewCollector(Options{Redact: true})
		for n := range names {
			c.redactor.File(fmt.Sprint(n, strings.Repeat("x", 1<<20)))
		}
		assert.Equal(t, want, strings.Contains(strings.Join(finish(t, c).BlindSpots, " "), "too many names"), names)
	}
}

func TestLargeLogsOfOneClusterAreJudgedSideBySide(t *testing.T) {
	const stalls, clients = 400, 40
	c := NewCollector(Options{Detail: true, Redact: true})
	for _, file := range []string{"cp-1/apiserver.log", "cp-2/apiserver.log"} {
		for n := range time.Duration(stalls) {
			decoded := logtest.Decode(logtest.Print(logtest.Crowd(clients, n*10*time.Minute, time.Second)...))
			c.Add(&decoded.Batch, origin.File{Name: file, Path: file})
		}
	}
	got := written(t, finish(t, c), (*Report).WriteJSON)
	assert.JSONEq(t, fmt.Sprintf("[%d,2,%d]", stalls, 2*clients), gjson.Get(got, "[incidents.#,incidents.0.servers.#,incidents.0.requests]").Raw)
}
