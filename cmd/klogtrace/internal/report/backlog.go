package report

import (
	"bytes"
	"encoding/gob"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident"
)

// A bundle is written once it has this many requests and signs, or bytes.
const maxBundled, maxBundleBytes = 1000, 1 << 20

// backlog keeps the requests and signs of large logs on disk until all are read. Logs are read one after another,
// but an incident needs them side by side, and the analysis cannot hold the first whole while it waits for the last.
type backlog struct {
	spool   spool
	bundles []item

	// open is the bundle that is being filled, from one file.
	open         []*incident.Evidence
	file         string
	facts, bytes int
	// earliest is when its first fact ended.
	earliest time.Time
}

// take moves the requests and signs out of e.
func (b *backlog) take(file string, e *incident.Evidence) {
	if len(e.Requests)+len(e.Signs) == 0 {
		return
	}
	if file != b.file || b.facts >= maxBundled || b.bytes >= maxBundleBytes {
		b.closeBundle()
	}
	for _, r := range e.Requests {
		b.count(&r.Fact, r.Bytes())
	}
	for _, s := range e.Signs {
		b.count(&s.Fact, len(s.Line.Text)+len(s.Name))
	}
	b.file = file
	b.open = append(b.open, &incident.Evidence{Source: e.Source, Requests: e.Requests, Signs: e.Signs})
	e.Requests, e.Signs = nil, nil
}

func (b *backlog) count(f *incident.Fact, bytes int) {
	if b.facts == 0 || f.End.Before(b.earliest) {
		b.earliest = f.End
	}
	b.facts++
	b.bytes += bytes
}

func (b *backlog) closeBundle() {
	if b.facts == 0 {
		return
	}
	var encoded bytes.Buffer
	b.spool.fail(gob.NewEncoder(&encoded).Encode(b.open))
	b.bundles = append(b.bundles, item{b.spool.add(encoded.Bytes()), b.earliest})
	b.open, b.facts, b.bytes = nil, 0, 0
}

// replay gives the analyzer all that was taken, in order of time.
func (b *backlog) replay(analyzer *incident.Analyzer) error {
	b.closeBundle()
	slices.SortStableFunc(b.bundles, func(x, y item) int { return x.start.Compare(y.start) })
	for _, bundle := range b.bundles {
		var all []*incident.Evidence
		b.spool.fail(gob.NewDecoder(b.spool.reader(bundle.part)).Decode(&all))
		if b.spool.err != nil {
			break
		}
		analyzer.HasAllBefore(bundle.start)
		for _, e := range all {
			analyzer.Add(e, time.Time{})
		}
	}
	b.spool.fail(b.spool.close())
	return b.spool.err
}
