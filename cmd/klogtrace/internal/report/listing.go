package report

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/spool"
)

// maxListed bounds the incidents in the JSON. A week with one every seven seconds has fewer.
const maxListed = 100_000

// listing has the JSON of each incident, written as soon as it is found.
type listing struct {
	spool     spool.Spool
	incidents []*listed
	brief     bool
}

// listed is where an incident's items of the JSON's two lists are.
type listed struct {
	gravity explain.Gravity
	own     item
	stalls  []item
}

type item struct {
	spool.Part
	start time.Time
}

func (l *listing) add(i *explain.Incident) {
	own, stalls := newIncident(i), i.Stalls
	if l.brief {
		own.dropLines()
		stalls = nil
	}
	entry := &listed{gravity: i.Gravity(), own: item{put(l, own), i.Start}}
	for _, s := range stalls {
		entry.stalls = append(entry.stalls, item{put(l, newStall(s, &i.Diagnosis)), s.Start})
	}
	l.incidents = append(l.incidents, entry)
	if len(l.incidents) >= maxListed+maxListed/4 {
		l.trim()
	}
}

// put writes a value as it stands in a list of the report.
func put[T Incident | Stall](l *listing, value T) spool.Part {
	text, err := json.MarshalIndent(value, itemIndent, indent)
	l.spool.Fail(err)
	return l.spool.Add(text)
}

// trim keeps the worst, and puts them first.
func (l *listing) trim() {
	slices.SortStableFunc(l.incidents, func(a, b *listed) int { return explain.WorstFirst(a.gravity, b.gravity) })
	l.incidents = slices.Delete(l.incidents, min(len(l.incidents), maxListed), len(l.incidents))
}

// rewriteQuotes changes the text of each cited line.
func (l *listing) rewriteQuotes(rewrite func(string) string) {
	for _, entry := range l.incidents {
		var i Incident
		l.spool.Fail(json.NewDecoder(l.spool.Reader(entry.own.Part)).Decode(&i))
		claims := slices.Clone(i.Evidence)
		for _, step := range i.Chain {
			claims = append(claims, step.Claim)
		}
		for _, c := range claims {
			for n := range c.Lines {
				c.Lines[n].Text = rewrite(c.Lines[n].Text)
			}
		}
		entry.own.Part = put(l, i)
	}
}

// lists returns the items of each list, in order of time.
func (l *listing) lists() (incidents, stalls []item) {
	for _, entry := range l.incidents {
		incidents, stalls = append(incidents, entry.own), append(stalls, entry.stalls...)
	}
	byStart := func(a, b item) int { return a.start.Compare(b.start) }
	slices.SortStableFunc(incidents, byStart)
	slices.SortStableFunc(stalls, byStart)
	return incidents, stalls
}
