package kubestallconnector

import (
	"slices"
	"strconv"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// An alert is known by its labels, and an open incident's id, cause and severity can all change. So it gets a slot, which does not.
// The first free one is taken, so that an incident which spans a restart of the collector gets the same again.

const (
	// slotKept is longer than the shipped rule holds an alert, so that the next fault in a slot pages anew.
	slotKept = 3 * time.Minute
	// sameFault is how far apart two first readings of one fault can lie.
	sameFault = 15 * time.Second
	// maxSlots bounds a cluster's pages. Further incidents show in kube.incident.active alone.
	maxSlots = 32
)

type page struct {
	evidence.Period
	id      explain.ID
	isVague bool
	// labels are nil while it has no ongoing incident. changed is when they last did, and closed when they went.
	labels          []string
	changed, closed time.Time
}

// pages has nil for a free slot.
type pages []*page

// update takes the incidents that go on now.
func (ps *pages) update(ongoing []*explain.Incident, now time.Time) {
	grave := pick.Where(ongoing, func(i *explain.Incident) bool { return i.Severity != explain.Minor })
	slices.SortStableFunc(grave, func(a, b *explain.Incident) int { return explain.WorstFirst(a.Gravity(), b.Gravity()) })
	shown := map[*page]bool{}
	for _, i := range slices.Concat(pick.Where(grave, isNamed), pick.Where(grave, isVague)) {
		if slot, ok := ps.slotFor(i, grave, shown); ok {
			(*ps)[slot].show(i, slot, now)
			shown[(*ps)[slot]] = true
		}
	}
	for slot, p := range *ps {
		switch {
		case p == nil, shown[p]:
		case p.labels != nil:
			p.labels, p.closed = nil, now
		case now.Sub(p.closed) > slotKept:
			(*ps)[slot] = nil
		}
	}
}

func isVague(i *explain.Incident) bool {
	return i.Cause.Name == evidence.Unknown || i.Cause.Name == "storage" && i.Cause.Reason == ""
}

func isNamed(i *explain.Incident) bool {
	return !isVague(i)
}

// slotFor gives none to an incident that is likely a part of one which is shown.
func (ps *pages) slotFor(i *explain.Incident, all []*explain.Incident, shown map[*page]bool) (int, bool) {
	beganWith := func(p *page) bool { return p.Start.Sub(i.Start).Abs() <= 2*sameFault && p.Near(i.Period, sameFault) }
	isOrphan := func(p *page) bool {
		return !slices.ContainsFunc(all, func(other *explain.Incident) bool { return other.ID == p.id })
	}
	for _, fits := range []func(*page) bool{
		func(p *page) bool { return p.id == i.ID },
		func(p *page) bool { return (isOrphan(p) || p.isVague) && beganWith(p) },
	} {
		if slot := slices.IndexFunc(*ps, func(p *page) bool { return p != nil && !shown[p] && fits(p) }); slot >= 0 {
			return slot, true
		}
	}
	if isVague(i) && slices.ContainsFunc(*ps, func(p *page) bool { return shown[p] && beganWith(p) }) {
		return 0, false
	}
	return ps.take()
}

func (ps *pages) take() (int, bool) {
	slot := slices.Index(*ps, nil)
	if slot < 0 && len(*ps) == maxSlots {
		return 0, false
	}
	if slot < 0 {
		slot, *ps = len(*ps), append(*ps, nil)
	}
	(*ps)[slot] = new(page)
	return slot, true
}

func (p *page) show(i *explain.Incident, slot int, now time.Time) {
	const longestSays = 200
	labels := []string{
		strconv.Itoa(slot + 1), i.ID.String(), i.Severity, i.Cause.Name, i.Cause.Reason,
		plaintext.Shorten(i.Label(), longestSays), plaintext.Some(namesOf(i.Lost()), 3),
	}
	if !slices.Equal(labels, p.labels) {
		p.labels, p.changed = labels, now
	}
	p.Period, p.id, p.isVague = i.Period, i.ID, isVague(i)
}
