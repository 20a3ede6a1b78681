package join

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// Watches run out at random times. So many of one client's end together only when its process does.
// A server has over fifty on itself, and an operator a few.
const (
	manyOwnWatches, manyWatches = 10, 3
	atOnce                      = time.Second
)

// watches counts those that ended lately, by client.
type watches struct {
	ends    map[watcher]*endings
	cleared time.Time
}

type watcher struct {
	evidence.Client
	isOwn bool
}

type endings struct {
	first evidence.Period
	count int
}

func (w *watches) add(p *evidence.Pulse, tell func(*evidence.Sign)) {
	if !p.Near(evidence.Instant(w.cleared), time.Minute) {
		w.clear(p.End)
	}
	e := w.ends[watcher{p.Client, p.IsOwn}]
	if e == nil {
		e = new(endings)
		w.ends[watcher{p.Client.Clone(), p.IsOwn}] = e
	}
	if !p.Near(e.first, atOnce) {
		*e = endings{first: p.Period}
	}
	e.count++
	kind, many := evidence.WatchesEnded, manyWatches
	if p.IsOwn {
		kind, many = evidence.OwnWatchesEnded, manyOwnWatches
	}
	if e.count == many {
		fact := evidence.Fact{Period: e.first, ID: uint64(p.End.UnixNano()), Line: owned(p.Line), Stamp: p.Stamp}
		tell(&evidence.Sign{Fact: fact, Kind: kind, Client: p.Client.Clone()})
	}
}

func (w *watches) clear(at time.Time) {
	lately := map[watcher]*endings{}
	for key, e := range w.ends {
		if e.first.Near(evidence.Instant(at), atOnce) {
			lately[key] = e
		}
	}
	w.ends, w.cleared = lately, at
}
