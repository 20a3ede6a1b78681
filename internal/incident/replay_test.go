package incident_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const liveWait = 20 * second

var recordings = []string{"v1.29-default", "v1.33-default", "v1.34-verbose", "v1.33-upkeep", "v1.33-field", "v1.33-upgrade"}

// watched is a live analysis, with the last that it has said of each incident.
type watched struct {
	*incident.Live
	clock        time.Time
	told         map[explain.ID]*explain.Incident
	bounds, gaps []string
	askew        []string
}

func newWatched() *watched {
	return holding(0)
}

func holding(bytes int) *watched {
	w := &watched{clock: logtest.Noon, told: map[explain.ID]*explain.Incident{}}
	w.Live = incident.NewLive(incident.LiveOptions{
		Options: incident.Options{
			Found:    func(i *explain.Incident) { w.told[i.ID] = i },
			Bound:    func(bound incident.Bound) { w.bounds = append(w.bounds, string(bound)) },
			Unjudged: func(gap *lease.Gap) { w.gaps = append(w.gaps, gap.Doubt()) },
		},
		Wait: liveWait, MaxHeld: bytes,
		Due:   func(i *explain.Incident, _ time.Time) { w.told[i.ID] = i },
		Askew: func(sentence string) { w.askew = append(w.askew, sentence) },
	})
	return w
}

func (w *watched) feed(logs ...*logtest.Result) {
	for _, log := range logs {
		for _, b := range log.Evidence() {
			w.Add(b, w.clock)
		}
	}
}

func (w *watched) wait(length time.Duration) {
	for range length / second {
		w.clock = w.clock.Add(second)
		w.Tick(w.clock)
	}
}

// found returns the incidents in order of time.
func (w *watched) found() []*explain.Incident {
	return slices.SortedFunc(maps.Values(w.told), func(a, b *explain.Incident) int { return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End)) })
}

// play feeds so many seconds of the logs in each second.
func (w *watched) play(logs logtest.Replay, speed int) {
	fed := 0
	for pieces := range logs.EachSecond() {
		w.feed(pieces...)
		if fed++; fed%speed == 0 {
			w.wait(second)
		}
	}
}

func live(logs logtest.Replay) []*explain.Incident {
	w := newWatched()
	w.play(logs, 1)
	w.wait(time.Minute)
	w.Finish()
	return w.found()
}

func saved(logs logtest.Replay) []*explain.Incident {
	return logtest.Analyse(unset, logs.Pieces()...).Incidents
}

// outlines has a line for each incident, in order of time.
func outlines(incidents []*explain.Incident) (lines []string) {
	slices.SortStableFunc(incidents, func(a, b *explain.Incident) int { return a.Start.Compare(b.Start) })
	for _, i := range incidents {
		var lost []string
		for _, l := range i.Leases {
			if l.IsLost() {
				lost = append(lost, l.Lease.Name)
			}
		}
		slices.Sort(lost)
		lines = append(lines, fmt.Sprint(i.Start.Format("15:04:05 "), i.Severity, " ", i.Cause.Name, "/", i.Cause.Reason, " ", lost))
	}
	return lines
}
