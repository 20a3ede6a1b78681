package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident"
)

// maxListed bounds the incidents in the JSON. A week with one every seven seconds has fewer.
const maxListed = 100_000

// listing has the JSON of each incident, written as soon as it is found.
type listing struct {
	spool     spool
	incidents []*listed
}

// listed is where an incident's items of the JSON's three lists are.
type listed struct {
	gravity incident.Gravity
	own     item
	stalls  []item
	// otherLeases has them all as one part.
	otherLeases part
}

type item struct {
	part
	start time.Time
}

func (l *listing) add(i *incident.Incident) {
	entry := &listed{gravity: i.Gravity(), own: item{l.put(newIncident(i)), i.Start}}
	for _, s := range i.Stalls {
		entry.stalls = append(entry.stalls, item{l.put(newStall(s, &i.Diagnosis)), s.Start})
	}
	var others []any
	for _, lease := range i.OtherLeases {
		others = append(others, newLease(lease.Server, lease))
	}
	entry.otherLeases = l.put(others...)
	l.incidents = append(l.incidents, entry)
	if len(l.incidents) >= maxListed+maxListed/4 {
		l.trim()
	}
}

// put writes values as they stand in a list of the report.
func (l *listing) put(values ...any) part {
	var text []byte
	for n, value := range values {
		if n > 0 {
			text = append(text, itemSeparator...)
		}
		one, err := json.MarshalIndent(value, itemIndent, indent)
		l.spool.fail(err)
		text = append(text, one...)
	}
	return l.spool.add(text)
}

// trim keeps the worst, and puts them first.
func (l *listing) trim() {
	slices.SortStableFunc(l.incidents, func(a, b *listed) int { return incident.WorstFirst(a.gravity, b.gravity) })
	l.incidents = slices.Delete(l.incidents, min(len(l.incidents), maxListed), len(l.incidents))
}

// rewriteQuotes changes the text of each cited line.
func (l *listing) rewriteQuotes(rewrite func(string) string) {
	for _, entry := range l.incidents {
		var i Incident
		l.spool.fail(json.NewDecoder(l.spool.reader(entry.own.part)).Decode(&i))
		for _, c := range i.Evidence {
			for n := range c.Lines {
				c.Lines[n].Text = rewrite(c.Lines[n].Text)
			}
		}
		entry.own.part = l.put(i)
	}
}

// lists returns the items of each list. Incidents and stalls are in order of time, and the other leases as they were found.
func (l *listing) lists() (incidents, stalls, otherLeases []item) {
	for _, entry := range l.incidents {
		incidents, stalls = append(incidents, entry.own), append(stalls, entry.stalls...)
		if entry.otherLeases.length > 0 {
			otherLeases = append(otherLeases, item{part: entry.otherLeases})
		}
	}
	byStart := func(a, b item) int { return a.start.Compare(b.start) }
	asFound := func(a, b item) int { return cmp.Compare(a.offset, b.offset) }
	slices.SortStableFunc(incidents, byStart)
	slices.SortFunc(stalls, func(a, b item) int { return cmp.Or(byStart(a, b), asFound(a, b)) })
	slices.SortFunc(otherLeases, asFound)
	return incidents, stalls, otherLeases
}
