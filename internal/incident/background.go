package incident

import (
	"net/http"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Many clusters have something that fails all day, such as a dead webhook or a client in a loop. That is an incident of its own,
// and stays in the background: it would otherwise join every fault of its time into one, under the cause of any of them.

const (
	// lastingWebhook is how long a webhook must fail to be in the background.
	lastingWebhook = time.Minute
	// A loop lasts at least lastingLoop. It can pause for loopGap, as it does in a fault.
	lastingLoop, loopGap = 2 * time.Minute, 30 * time.Second
	// loopRate is the most failures a second that clients who retry cause. More is a flood.
	loopRate = 5
)

// loop is a kind of request that keeps failing while its server serves others. Its status is zero if only time-out lines show it.
type loop struct {
	resource string
	status   int
}

func loopOf(r *Request) family {
	return family{loop: loop{r.Target.Resource, r.Status}}
}

// markLoops leaves out what failed while its server served nothing, since that belongs to a fault.
func (c *cluster) markLoops() {
	var failed []*Request
	for _, r := range c.requests {
		r.inLoop = false
		if r.mayLoop() && c.mayHaveServedAt(r.Writer, r.End) {
			failed = append(failed, r)
		}
	}
	for _, b := range findBursts(failed, loopOf, loopGap, 1) {
		open, whole := openTime(b.facts)
		isFlood := open >= floodAt*whole || float64(len(b.facts)) > loopRate*whole.Seconds()
		for _, r := range b.facts {
			r.inLoop = whole >= lastingLoop && !isFlood
		}
	}
}

// mayLoop leaves out what has a verdict or a cause of its own, and the writes that waited, as they do in a fault.
func (r *Request) mayLoop() bool {
	if r.Status == 0 && !r.Estimated() || !r.wasRefused() || !r.counts() {
		return false
	}
	return !r.kind.locks && !r.WebhookDown && (r.isRead() || !r.mayHaveWaited())
}

// mayHaveServedAt is true too where no log has every request. A fault would then still take the loop in.
func (c *cluster) mayHaveServedAt(server *Writer, at time.Time) bool {
	t := c.traffic[server]
	return t == nil || len(t.serving.in(Instant(at))) > 0
}

func (i *Incident) isLoop() bool {
	return i.family.loop != loop{}
}

// placeLoops gives each loop to the fault that lasted for most of it, such as a full database. Any other is an incident itself.
func (c *cluster) placeLoops(faults, loops []*Incident) []*Incident {
	var alone []*Incident
	for _, l := range loops {
		at := slices.IndexFunc(faults, func(i *Incident) bool { return i.family == family{} && i.holdsMostOf(l) })
		if at < 0 {
			c.diagnose(l)
			alone = append(alone, l)
			continue
		}
		faults[at].absorb(l)
		c.diagnose(faults[at])
	}
	incidents := slices.Concat(faults, alone)
	slices.SortStableFunc(incidents, func(a, b *Incident) int { return a.Start.Compare(b.Start) })
	return incidents
}

// isBackground reports a webhook that failed for long, in this incident or around it, and touched no lease.
func (c *cluster) isBackground(i *Incident) bool {
	if i.family.webhook == "" || i.touchesLease() {
		return false
	}
	isUsual := func(s *Sign) bool { return s.isUsual && s.Name == i.family.webhook }
	return i.Duration() >= lastingWebhook || slices.ContainsFunc(c.signs.within(i.Period, 0), isUsual)
}

func (i *Incident) touchesLease() bool {
	return slices.ContainsFunc(i.Requests, func(r *Request) bool { return r.kind.locks })
}

// loopDiagnosis says what is known of a loop that has no cause.
func (s *scene) loopDiagnosis() *Diagnosis {
	l := s.family.loop
	if l.status == 0 {
		left := claim(linesOf(s.Requests), "%s of %s timed out or were given up, one after another.", plaintext.Count(len(s.Requests), "read"), l.resource)
		return &Diagnosis{Evidence: []Claim{left}, Advice: []string{
			"A client that hangs up early causes these lines too. The audit log shows who sent the requests, and how long they took.",
		}}
	}
	kept := claim(linesOf(s.Requests), "%s for %s got %d %s, while the server served others.",
		plaintext.Count(len(s.Requests), "request"), l.resource, l.status, http.StatusText(l.status))
	return &Diagnosis{Evidence: []Claim{kept}, Advice: []string{
		"Read responseStatus.message in their audit events. klogtrace requests --failed --by client shows who sends them.",
	}}
}
