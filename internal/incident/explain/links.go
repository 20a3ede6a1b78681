// Package explain links symptoms into incidents: what came first, and could have caused what. It knows no request.
package explain

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
)

// aftermath is how soon after a fault a trouble with no cause of its own is put down to it.
const aftermath = 10 * time.Second

// longestLink is the most time that any link spans. A server dials etcd for 20 s before it exits.
const longestLink = 30 * time.Second

type (
	symptom = detect.Symptom
	kinds   = []detect.Kind
	gap     = lease.Gap
	// test holds or not of a cause and an effect.
	test func(cause, effect *symptom) bool
)

// link says that a symptom of one kind can bring about one of another, if all the tests hold.
type link struct {
	from, to kinds
	when     []test
}

var (
	load    = kinds{detect.Flood, detect.Queueing}
	disk    = kinds{detect.SlowSync, detect.SlowSQL}
	outage  = kinds{detect.Restart, detect.Freeze}
	storage = kinds{detect.LeaderChange, detect.Unreachable, detect.Unavailable, detect.StorageWait}
	webhook = kinds{detect.Webhook}
	// victims are what any fault does to requests and leases.
	victims = kinds{detect.Stalled, detect.Failures, detect.Harm}
	host    = kinds{detect.HostStall}
	known   = kinds{detect.Known}
	exit    = kinds{detect.Exit}
	// others is every kind that a known error can follow or bring about.
	others = slices.Concat(faults, victims, host, known, exit, kinds{detect.Stop, detect.Denials, detect.Loop, detect.Silence, detect.CutOff})
	faults = slices.Concat(load, disk, outage, storage, kinds{detect.NoSpace})
)

// links is the one list of them. A symptom has one cause, from the first row that offers any.
var links = []link{
	// What a request's own line names.
	{webhook, victims, []test{touches, namesIt}},
	{kinds{detect.NoSpace, detect.Denials, detect.Flood, detect.Queueing}, victims, []test{touches, namesIt}},

	// What the catalogue says of each known error.
	{webhook, known, []test{touches, namesHow}},
	{known, exit, []test{endsIt, bringsIt}},
	{others, known, []test{touches, followsIt}},
	{known, others, []test{touches, bringsIt, isNoVictim}},
	{kinds{detect.Overwrite}, kinds{detect.Harm}, []test{overlaps, isEdited}},

	// A flood starves its machine, and can get the server killed. A server that etcd fails is restarted by its liveness probe.
	{kinds{detect.Flood}, slices.Concat(disk, host), []test{leads, bringsOn}},
	{host, slices.Concat(storage, kinds{detect.Freeze}), []test{overlaps}},
	{kinds{detect.Flood}, outage, []test{leads, bringsOn, reaches, isUnplanned}},
	{slices.Concat(storage, disk), kinds{detect.Restart}, []test{leadsWell, isUnplanned}},
	{slices.Concat(storage, disk), kinds{detect.Restart}, []test{keepsItSilent}},

	// A program that ends leaves a hole, and takes along those that need it.
	{exit, kinds{detect.Restart}, []test{touches, isOfServer, reaches}},
	{exit, storage, []test{touches, isOfEtcd}},
	{slices.Concat(storage, disk, outage, exit), exit, []test{touches, failedBeside}},

	// What keeps requests in storage.
	{disk, storage, []test{touches}},
	{outage, storage, []test{beginsWithIt}},
	{webhook, storage, []test{touches, holdsItsWrites}},
	{load, storage, []test{overwhelms, reaches}},
	{storage, storage, []test{follows, addsNothing}},
	{kinds{detect.NoSpace}, storage, []test{holdsIt, isVague}},

	// Those who wait keep their seats in Priority and Fairness, and everyone comes back at once.
	{slices.Concat(storage, disk), load, []test{precedes, outlastsIt, reaches, fillsIt}},
	{slices.Concat(outage, storage, webhook, kinds{detect.NoSpace}), kinds{detect.Queueing}, []test{follows, isTimely}},
	{kinds{detect.Flood}, load, []test{touches, isAlike}},
	// On a starved server a call to a sound webhook is slow too.
	{webhook, webhook, []test{touches, isAlike, isTimely}},
	{faults, webhook, []test{holdsIt, reaches, isOnlySlow}},
	// At each start a server denies everyone, until it has read its roles.
	{kinds{detect.Restart}, kinds{detect.Denials}, []test{follows, reaches}},
	{slices.Concat(storage, kinds{detect.NoSpace}), kinds{detect.Loop}, []test{holdsIt}},

	// What befalls requests and leases that name no obstacle.
	{outage, victims, []test{overlaps, reaches}},
	{storage, victims, []test{overlaps, reaches}},
	{known, kinds{detect.Harm}, []test{touches, isOwnLease}},
	{exit, victims, []test{touches, isOfServer, reaches}},
	{webhook, victims, []test{overlaps, holdsItsWrites}},
	{load, victims, []test{overlaps, reaches, outweighs}},
	{faults, victims, []test{touches, fillsIt, outweighs}},
	{webhook, victims, []test{follows, holdsItsWrites}},
	{webhook, kinds{detect.Harm}, []test{overlaps, isTimely, isPlain}},
	{kinds{detect.SlowClient}, victims, []test{overlaps}},
	// What a client sent while it was cut off arrives all at once.
	{kinds{detect.Silence, detect.CutOff}, kinds{detect.Failures, detect.Harm}, []test{holdsIt, lostNothing}},

	{kinds{detect.Harm, detect.Silence, detect.CutOff}, exit, []test{endsIt, isItsEnd}},

	{known, victims, []test{touches, bringsIt}},
	{host, victims, []test{overlaps}},
	{kinds{detect.Denials}, kinds{detect.Harm}, []test{overlaps, isPlain, deniesMany}},

	// With no cause in sight, what lies together is one trouble.
	{kinds{detect.Failures}, kinds{detect.Stalled}, []test{holdsIt, isPlain}},
	{kinds{detect.Stalled}, slices.Concat(victims, kinds{detect.Queueing}), []test{touches, isAlike, waitsForTheSame}},
	{kinds{detect.Failures}, kinds{detect.Harm}, []test{overlaps, isPlain}},
}

// mayCause holds for every link. What is faint, or goes on all day, is no proof of a link, so it must lie inside its cause.
func mayCause(cause, effect *symptom) bool {
	if effect.Kind == detect.Harm && effect.Requests.All.Count == 0 && !couldCost(cause, effect) {
		return false
	}
	return !effect.Faint && !effect.IsBackground() || holdsIt(cause, effect) || slices.Contains(storage, effect.Kind) || effect.Kind == detect.Known
}

// couldCost takes a loss that no request shows. A blip falls into its time by chance.
func couldCost(cause, effect *symptom) bool {
	isMoment := cause.Kind == detect.Known || cause.Kind == detect.Exit || cause.Kind == detect.Overwrite
	return isMoment || cause.Duration()*10 >= effect.Duration() && lease.CouldCost(cause.Period, effect.Period)
}

// keepsItSilent holds of a server with few clients. A request is logged only when it ends, and in a stall none of its own does.
func keepsItSilent(cause, effect *symptom) bool {
	return effect.Gone && !cause.Faint && cause.Overlap(effect.Period) >= effect.Duration()-aftermath && cause.Duration() >= aftermath
}

func overlaps(cause, effect *symptom) bool {
	return cause.Near(effect.Period, evidence.Skew)
}

// follows allows for clocks, and for an effect that shows a moment before its cause does.
func follows(cause, effect *symptom) bool {
	return effect.Start.Sub(cause.Start) >= -evidence.Skew && cause.Near(effect.Period, aftermath)
}

func touches(cause, effect *symptom) bool {
	return overlaps(cause, effect) || follows(cause, effect)
}

// endsIt allows for a program that waits for a while before it gives up.
func endsIt(cause, effect *symptom) bool {
	return effect.End.Sub(cause.Start) >= -evidence.Skew && cause.Near(effect.Period, longestLink)
}

// precedes is follows for two that could each cause the other.
func precedes(cause, effect *symptom) bool {
	return follows(cause, effect) && !overwhelms(effect, cause)
}

func leads(cause, effect *symptom) bool {
	return cause.Start.Before(effect.Start) && cause.Near(effect.Period, aftermath)
}

// leadsWell tells a cause from the first requests that an outage hit.
func leadsWell(cause, effect *symptom) bool {
	return leads(cause, effect) && effect.Start.Sub(cause.Start) > evidence.ShortestHole
}

// holdsIt reports an effect that lies mostly inside the cause.
func holdsIt(cause, effect *symptom) bool {
	return cause.Overlap(effect.Period)+evidence.Skew >= effect.Duration()/2
}

func outlastsIt(cause, effect *symptom) bool {
	return effect.End.Sub(cause.End) <= aftermath
}

// beginsWithIt takes an outage, whose requests and etcd member can fail from its first moment, or as it comes back.
func beginsWithIt(cause, effect *symptom) bool {
	return effect.Start.Sub(cause.Down.Start) >= -evidence.ShortestHole && cause.Near(effect.Period, aftermath)
}

// reaches is false for two that are each confined to another server.
func reaches(cause, effect *symptom) bool {
	return cause.Server == nil || effect.Server == nil || cause.Server == effect.Server
}

func namesIt(cause, effect *symptom) bool {
	if effect.Obstacle == evidence.Unnamed || cause.Obstacle != effect.Obstacle {
		return false
	}
	if effect.Kind == detect.Harm {
		return cause.Kind != detect.Webhook || cause.Subject == effect.Gaps[0].Tries.Webhook
	}
	return cause.Subject == effect.Subject
}

// isTimely is false for what goes on for much longer than the effect, unless the two began together.
func isTimely(cause, effect *symptom) bool {
	beganTogether := effect.Start.Sub(cause.Habit.Start).Abs() <= aftermath
	return !cause.IsBackground() || beganTogether || cause.Habit.Overlap(effect.Period)*2 >= cause.Habit.Duration()
}

// bringsOn takes a flood. One that etcd has borne for minutes is not why it fails now.
func bringsOn(cause, effect *symptom) bool {
	const borne = 2 * time.Minute
	return !cause.Faint && effect.Start.Sub(cause.Start) <= borne && (cause.Requests.All.Count >= detect.FloodSize || outweighs(cause, effect))
}

// overwhelms reports load that came before storage was in trouble, or with it while etcd still answered.
func overwhelms(cause, effect *symptom) bool {
	if effect.Start.Sub(cause.Start) > evidence.Skew {
		return cause.Near(effect.Period, aftermath) && (bringsOn(cause, effect) || isMost(cause, effect) && isVague(cause, effect))
	}
	return overlaps(cause, effect) && isMost(cause, effect) && isVague(cause, effect) && effect.Blackout <= effect.Duration()/2
}

func isMost(cause, effect *symptom) bool {
	return cause.Requests.All.Count*2 >= effect.Requests.All.Count
}

// outweighs asks of a little load that it be most of what it is to explain.
func outweighs(cause, effect *symptom) bool {
	return !slices.Contains(load, cause.Kind) || !cause.Faint && cause.Requests.All.Count >= detect.FloodSize || cause.Requests.All.Count > 1 && isMost(cause, effect)
}

// fillsIt asks of slow operations that they fill a tenth of what they are to explain.
func fillsIt(cause, effect *symptom) bool {
	return !slices.Contains(disk, cause.Kind) || cause.Busy*10 >= effect.Duration()
}

// isVague reports a wait for storage of which etcd itself says little.
func isVague(_, effect *symptom) bool {
	return effect.Kind == detect.StorageWait && effect.Faint
}

// Admission runs for writes alone (the Kubernetes docs on admission control), and an update calls it from inside the storage call.
// A webhook that hangs all day and holds up no lease can still hold up other writes.
func holdsItsWrites(cause, effect *symptom) bool {
	hangs := cause.Hung || cause.Requests.InWebhooks.Count > 0 && !cause.Faint
	isWrites := effect.Requests.HasOnlyWrites() && effect.Errors == 0 && effect.Obstacle == evidence.Unnamed
	return hangs && isWrites && (effect.Requests.Locks == 0 || isTimely(cause, effect))
}

// waitsForTheSame keeps a webhook's stall from taking what the rows above did not give to that webhook.
func waitsForTheSame(cause, effect *symptom) bool {
	return cause.Obstacle == evidence.Unnamed || namesIt(cause, effect)
}

func isNoVictim(_, effect *symptom) bool {
	return !slices.Contains(victims, effect.Kind)
}

// isEdited takes an edit of the lease that was then lost, though none of its requests failed.
func isEdited(cause, effect *symptom) bool {
	g := effect.Gaps[0]
	return g.IsLost() && g.Tries.Failed == 0 && cause.Leases[g.Lease.FullName()] > 0 && cause.Start.Sub(g.Start) <= g.Deadline.Length/2
}

// deniesMany takes a lease with no request of its own. One that is refused before its sender is known names no client.
func deniesMany(cause, effect *symptom) bool {
	return cause.Requests.Others > 0 && effect.Requests.All.Count == 0
}

func isOnlySlow(_, effect *symptom) bool {
	return !effect.Hung && effect.Faint
}

func isUnplanned(_, effect *symptom) bool {
	return !effect.Planned
}

func isPlain(cause, effect *symptom) bool {
	return !cause.Faint && (effect.Requests.All.Count == 0 || cause.Kind != detect.Webhook)
}

func lostNothing(_, effect *symptom) bool {
	return len(effect.Gaps) == 0 || !effect.Gaps[0].IsLost()
}

func addsNothing(cause, effect *symptom) bool {
	return cause.Start.Before(effect.Start) && (effect.Kind == detect.StorageWait || effect.Kind == cause.Kind)
}

// isAlike reports an effect that points to no one else. Of two that are the same, the earlier is the cause.
func isAlike(cause, effect *symptom) bool {
	if cause.Kind == effect.Kind && cause.Subject == effect.Subject {
		return !effect.Start.Before(cause.Start)
	}
	return len(effect.Culprits) == 0 && (effect.Kind != detect.Queueing || cause.Kind == detect.Flood || effect.Faint) && (effect.Kind != cause.Kind || effect.Subject == "")
}
