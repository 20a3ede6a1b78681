package report

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
)

//go:embed page
var pageFiles embed.FS

// scripts are joined in this order into the page's one script.
var scripts = []string{"page/dom.js", "page/timeline.js", "page/detail.js", "page/main.js"}

type shownRequest struct {
	*incident.Request
	inStall bool
}

// trimShown keeps the requests that matter most: failures, then leases in stalls, then the slowest.
func (r *Report) trimShown() {
	rank := func(s shownRequest) int {
		n := 0
		for _, matters := range []bool{s.Failure != "", s.inStall, s.Target.IsLease()} {
			n *= 2
			if matters {
				n++
			}
		}
		return n
	}
	slices.SortStableFunc(r.shown, func(a, b shownRequest) int {
		return cmp.Or(rank(b)-rank(a), cmp.Compare(b.Duration(), a.Duration()))
	})
	r.shown = slices.Delete(r.shown, min(len(r.shown), maxShown), len(r.shown))
}

// pageData is what the page's script reads. Its times are milliseconds.
type pageData struct {
	Report   *Report       `json:"report"`
	Requests []pageRequest `json:"requests"`
}

type pageRequest struct {
	Server    string     `json:"server"`
	Name      string     `json:"name"`
	Start     int64      `json:"start"`
	End       int64      `json:"end"`
	Namespace string     `json:"namespace"`
	Object    string     `json:"object"`
	Lease     bool       `json:"lease,omitempty"`
	Client    string     `json:"client"`
	Address   string     `json:"address,omitempty"`
	Failure   string     `json:"failure,omitempty"`
	Estimated bool       `json:"estimated,omitempty"`
	TraceID   string     `json:"trace,omitempty"`
	Spans     []pageSpan `json:"spans,omitempty"`
	Lines     []string   `json:"lines,omitempty"`
}

type pageSpan struct {
	Name    string `json:"name"`
	From    int64  `json:"from"`
	To      int64  `json:"to"`
	Depth   int    `json:"depth,omitempty"`
	Failure string `json:"failure,omitempty"`
}

func newPageRequest(s shownRequest) pageRequest {
	out := pageRequest{
		Server: s.Writer.Name, Name: s.Name, Start: s.Start.UnixMilli(), End: s.End.UnixMilli(),
		Namespace: s.Target.Namespace, Object: s.Target.Name, Lease: s.Target.IsLease(), Client: s.Client(), Address: s.Address,
		Failure: s.Failure, Estimated: s.Estimated(), TraceID: pcommon.TraceID(s.TraceID).String(), Lines: s.Lines,
	}
	offset := func(t time.Time) int64 { return t.Sub(s.Start).Milliseconds() }
	depthOfChildren := map[[8]byte]int{}
	for _, span := range s.Spans {
		depth := depthOfChildren[span.Parent]
		depthOfChildren[span.ID] = depth + 1
		out.Spans = append(out.Spans, pageSpan{span.Name, offset(span.Start), offset(span.End), depth, span.Failure})
	}
	return out
}

type pageIncident struct {
	Incident
	Title string
}

// pageIncidents are the worst first. The page's JSON has them all.
func (r *Report) pageIncidents() (shown []pageIncident) {
	for _, i := range r.found[:min(len(r.found), maxRows)] {
		title := fmt.Sprintf("%s UTC, %s, %s: %s", i.Start.UTC().Format(timeLayout), Seconds(i.Duration()), i.Severity, i.Label())
		shown = append(shown, pageIncident{newIncident(i), title})
	}
	return shown
}

// WriteHTML writes one page that needs no network. The template escapes log text, the script
// puts it only into text nodes, and the page's policy lets no other script run.
func (r *Report) WriteHTML(w io.Writer) error {
	data := pageData{Report: r, Requests: []pageRequest{}}
	for _, s := range slices.SortedStableFunc(slices.Values(r.shown), func(a, b shownRequest) int { return a.Start.Compare(b.Start) }) {
		data.Requests = append(data.Requests, newPageRequest(s))
	}
	notes := r.BlindSpots
	if left := r.total - len(r.shown); left > 0 {
		notes = append(slices.Clone(notes), fmt.Sprintf("The timeline and the list leave out %d of %d requests. They keep failures first, "+
			"then requests in stalls, then those for leases, then the slowest. Stalls, verdicts and totals count them all.", left, r.total))
	}

	if !r.redacted {
		notes = append(slices.Clone(notes), "This page holds raw log lines, with names and addresses. --redact makes one that can be shared.")
	}

	script := []byte("\"use strict\";\n")
	for _, name := range scripts {
		part, err := pageFiles.ReadFile(name)
		if err != nil {
			return err
		}
		script = append(script, part...)
	}
	style, err := pageFiles.ReadFile("page/style.css")
	if err != nil {
		return err
	}
	layout, err := template.ParseFS(pageFiles, "page/index.html")
	if err != nil {
		return err
	}
	hash := sha256.Sum256(script)
	return layout.Execute(w, struct {
		Scope, Policy   string
		Headline, Notes []string
		Incidents       []pageIncident
		Data            pageData
		Script          template.JS
		Style           template.CSS
	}{
		Headline: r.headline(), Scope: r.scope(), Notes: notes, Incidents: r.pageIncidents(), Data: data,
		Policy: "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'",
		Script: template.JS(script), Style: template.CSS(style), //nolint:gosec // both are our own embedded files
	})
}
