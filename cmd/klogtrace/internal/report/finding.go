package report

import (
	"hash/maphash"
	"slices"
	"sort"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxLost bounds the lost leases that are told apart, over all incidents.
const maxLost = 100_000

// finding is what a person is shown of an incident.
type finding struct {
	explain.Incident
	gravity explain.Gravity
	// leases counts them all, though Leases may have only the worst.
	leases int
	// quoted is the bytes of its claims, with their lines.
	quoted int
}

func newFinding(i *explain.Incident) *finding {
	f := &finding{Incident: *i, gravity: i.Gravity(), leases: len(i.Leases)}
	f.Stalls, f.Leases = nil, nil
	for _, g := range i.Leases {
		verdict := g.Outline()
		verdict.Lease.Name, verdict.Holder = plaintext.Shorten(g.Lease.Name, maxName), plaintext.Shorten(g.Holder, maxName)
		f.Leases = append(f.Leases, verdict)
	}
	for _, c := range i.Claims() {
		f.quoted += len(c.Says)
		for _, l := range c.Lines {
			f.quoted += len(l.Text)
		}
	}
	return f
}

// findings counts every incident, and keeps as much of the worst as text, Markdown or the page can show.
type findings struct {
	// worst has the very worst first.
	worst []*finding
	// losses counts a lease each time that it was lost.
	count, losses int
	// lost has a hash of each lease that was lost, or likely lost.
	lost map[uint64]bool
}

var leaseSeed = maphash.MakeSeed()

func (fs *findings) add(i *explain.Incident) {
	fs.count, fs.losses = fs.count+1, fs.losses+len(i.Lost())
	for _, l := range i.Leases {
		if l.IsLost() && len(fs.lost) < maxLost {
			fs.lost[maphash.String(leaseSeed, l.Lease.FullName())] = true
		}
	}
	gravity := i.Gravity()
	at := sort.Search(len(fs.worst), func(n int) bool { return explain.WorstFirst(gravity, fs.worst[n].gravity) < 0 })
	// Behind one that was dropped, this would take the place of a worse.
	if at == len(fs.worst) && fs.count-1 > len(fs.worst) {
		return
	}
	fs.worst = slices.Insert(fs.worst, at, newFinding(i))
	fs.trim()
}

// trim keeps what the page has room for, but no less than Markdown shows, and all the leases of the very worst.
func (fs *findings) trim() {
	leases, quoted := 0, 0
	for n, f := range fs.worst {
		quoted += f.quoted
		if n == maxPageIncidents || n >= markdownRows && quoted > pageIncidentBytes {
			fs.worst = slices.Delete(fs.worst, n, len(fs.worst))
			return
		}
		if room := max(maxPageLeases-leases, markdownRows); n > 0 && len(f.Leases) > room {
			f.Leases = slices.Clone(f.Leases[:room])
		}
		leases += f.leases
	}
}
