package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/witness"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/budget"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

var server = &incident.Writer{Source: incident.Source{Program: "kube-apiserver", Name: "cp-1"}}

// nthIncident is a minor one that is longer, and so worse, than those before it.
func nthIncident(n int) *incident.Incident {
	start := logtest.Noon.Add(time.Duration(n) * time.Minute)
	return &incident.Incident{
		Period: incident.Period{Start: start, End: start.Add(time.Duration(n) * time.Millisecond)}, Severity: incident.Minor,
		Diagnosis: incident.Diagnosis{Cause: incident.Causes[0]},
	}
}

func withLostLeases(i *incident.Incident, prefix string, n int) *incident.Incident {
	i.Severity = incident.Critical
	for lease := range n {
		i.Leases = append(i.Leases, &incident.Lease{Namespace: prefix, Name: fmt.Sprint(lease), Verdict: incident.Lost, Server: server})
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
	c.addIncident(withLostLeases(nthIncident(0), "first", 15_000))
	for n := range 600 {
		c.addIncident(nthIncident(n + 1))
	}
	c.addIncident(withLostLeases(nthIncident(601), "last", 14_000))
	r := finish(t, c)

	assert.Equal(t, incident.Critical, r.Gravest())
	assert.Regexp(t, `^602 incidents\. (?s:.*)15,000 leases lost: .* cost 14000 more(?s:.*) critical +14000 `, written(t, r, (*Report).WriteText))
	assert.Regexp(t, `(?s)Left out: 552 incidents.*Left out: 14,950 leases.*Left out: 13,950 leases.*Left out: 597 incidents`, written(t, r, (*Report).WriteMarkdown))
	assert.Contains(t, written(t, r, (*Report).WriteHTML), "the worst 500 of 602 incidents, and 20000 of their 29000 verdicts")
	assert.JSONEq(t, `[602,14000]`, gjson.Get(written(t, r, (*Report).WriteJSON), `[incidents.#,incidents.601.leases.#]`).Raw)
}

func TestLostLeasesAreCountedUpTo100000(t *testing.T) {
	for others, want := range map[int]string{39_999: "cost 39999 more", 40_001: "cost at least 40000 more"} {
		c := NewCollector(Options{Brief: true})
		c.addIncident(withLostLeases(nthIncident(0), "a", 60_000))
		c.addIncident(withLostLeases(nthIncident(1), "b", others))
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

func TestSpoolTakesAFileFrom4MiBIfItCan(t *testing.T) {
	for dir, canMakeFile := range map[string]bool{t.TempDir(): true, filepath.Join(t.TempDir(), "missing"): false} {
		t.Setenv("TMPDIR", dir)
		var s spool
		texts := []string{strings.Repeat("a", 4<<20-1), "b", "c"}
		var parts []part
		for n, text := range texts {
			parts = append(parts, s.add([]byte(text)))
			assert.Equal(t, canMakeFile && n > 0, s.file != nil)
		}
		for n, p := range parts {
			got, err := io.ReadAll(s.reader(p))
			require.NoError(t, err)
			assert.Equal(t, texts[n], string(got))
		}
		require.NoError(t, s.close())
		left, _ := os.ReadDir(dir) // one is missing
		assert.Empty(t, left)
	}
}

func TestNothingIsLostIfTheTemporaryFileTakesNoMore(t *testing.T) {
	c := NewCollector(Options{})
	c.addIncident(withLostLeases(nthIncident(0), "a", 30_000))
	spool := &c.report.listing.spool
	readOnly, err := os.Open(fmt.Sprint("/dev/fd/", spool.file.Fd()))
	require.NoError(t, err)
	defer spool.file.Close()
	spool.file = readOnly

	c.addIncident(withLostLeases(nthIncident(1), "b", 30_000))
	require.Error(t, spool.fileErr)
	var out strings.Builder
	require.NoError(t, c.Finish(decode.Stats{}, nil).WriteJSON(&out))
	assert.Equal(t, "[30000,30000]", gjson.Get(out.String(), "incidents.#.leases.#").Raw)
}

func TestPageStaysUnder20MBAndSaysWhatItLeftOut(t *testing.T) {
	long := strings.Repeat("<", 1500) // JSON writes each as six
	line := incident.Line{Text: long}
	c := NewCollector(Options{Detail: true})
	for n := range 3000 {
		i, name := nthIncident(n), fmt.Sprint(n, long)
		i.Evidence = []incident.Claim{{Lines: []incident.Line{line, line, line, line, line}}}
		c.addIncident(withLostLeases(i, long, 5))
		fact := incident.Fact{Period: i.Period, Line: line, Writer: server}
		c.addRequest(&incident.Request{Fact: fact, Seen: incident.AsBlock, UserAgent: name, Lines: []incident.Line{line}})
		c.addSign(&incident.Sign{Fact: fact, Kind: incident.SlowSync})
		c.addSign(&incident.Sign{Fact: fact, Kind: incident.WebhookFailed, Name: name})
		c.bounds[name] = true
	}
	r := finish(t, c)
	page := written(t, r, (*Report).WriteHTML)
	assert.InDelta(t, 19_550_000, len(page), 50_000)
	for _, said := range []string{
		"the worst 175 of 3000 incidents, and 439 of their 875 verdicts", "leave out 2843 of 3000 requests",
		"the later of its many marks", "leaves out 2904 of 3000 webhooks", "leaves out 2952 more of these",
	} {
		assert.True(t, strings.Contains(page, said), said) //nolint:testifylint // a failure would print the page
	}
	assert.Len(t, []rune(r.Webhooks[0].Name), 512)
}

func TestRequestsForThePageTakeAtMost24MiB(t *testing.T) {
	var shown shownRequests
	lines := []incident.Line{{Text: strings.Repeat("x", 1<<20-1000)}}
	for n := range 100 {
		shown.add(&incident.Request{Fact: incident.Fact{Period: nthIncident(n).Period}, Lines: lines}, false, new(incident.Analyzer).Readable)
	}
	shown.trim()
	require.Len(t, shown.kept, 24)
	assert.Equal(t, 76*time.Millisecond, shown.kept[23].Duration())
}

func TestMarksTakeAtMost8MiBOfEachKind(t *testing.T) {
	m := marks{tenures: map[string][]tenure{}}
	for n := range 100 {
		fact := incident.Fact{Period: nthIncident(2 * n).Period, Line: incident.Line{Text: strings.Repeat("x", 1<<20-1000)}}
		m.addSign(&incident.Sign{Fact: fact, Kind: incident.SlowSync})
		m.addPulses([]incident.Pulse{{Fact: fact, Renews: true, Lease: apipath.Lease("a", "l")}})
	}
	assert.Len(t, m.signs, 8)
	assert.Len(t, m.tenures["a/l"], 8)
	assert.True(t, m.cut)
}

func TestAHolderThatRenewsSeldomDoesNotUseUpTheMarks(t *testing.T) {
	m := marks{tenures: map[string][]tenure{}}
	for n := range 50_000 {
		at := incident.Instant(logtest.Noon.Add(time.Duration(n) * 26 * time.Second))
		m.addPulses([]incident.Pulse{{Fact: incident.Fact{Period: at}, Renews: true, Lease: apipath.Lease("a", "l")}})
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
	const stalls = 400
	answer := func(bytes int, redact bool) string {
		options := Options{Memory: budget.Analysis(), Detail: true, Redact: redact}
		options.Memory.Bytes = bytes
		c := NewCollector(options)
		for _, file := range []string{"cp-1/apiserver.log", "cp-2/apiserver.log"} {
			for n := range stalls {
				decoded := logtest.Decode(logtest.Print(logtest.Crowd(4, time.Duration(n)*10*time.Minute, time.Second)...))
				c.Add(&decoded.Batch, witness.File{Name: file, Path: file})
			}
		}
		assert.Equal(t, bytes > 0, c.backlog != nil)
		return written(t, finish(t, c), (*Report).WriteJSON)
	}
	for _, redact := range []bool{false, true} {
		got := answer(4<<20, redact)
		assert.JSONEq(t, fmt.Sprintf("[%d,2]", stalls), gjson.Get(got, "[incidents.#,incidents.0.servers.#]").Raw)
		assert.True(t, got == answer(0, redact), "with no bound the answer is the same") //nolint:testifylint // a failure would print both
	}
}

func TestAPageShowsLinesThatWerePacked(t *testing.T) {
	var log strings.Builder
	for n := range 1000 {
		log.WriteString(logtest.Event{Start: time.Duration(n) * time.Second, Took: time.Second}.String())
	}
	dictionaries := 0
	memory := incident.Memory{Bytes: 4 << 20, NewDictionary: func(sample []byte) incident.Dictionary {
		dictionaries++
		return budget.Analysis().NewDictionary(sample)
	}}
	c := NewCollector(Options{Memory: memory, Detail: true})
	for line := range strings.Lines(log.String()) {
		c.Add(&logtest.Decode(line).Batch, witness.File{Name: "audit.log", Alone: true})
	}
	shown := finish(t, c).shown.kept
	require.Positive(t, dictionaries)
	require.Len(t, shown, 1000)
	for _, r := range shown {
		require.Contains(t, log.String(), r.Lines[0].Text+"\n")
	}
}
