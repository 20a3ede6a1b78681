package explain

import (
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// The catalogue says of each known error what it can bring about and follow. These are the links that it fills in.

// topics are the catalogue's words for symptoms.
var topics = map[string]func(*symptom) bool{
	"disk": ofKind(disk...), "storage": ofKind(storage...), "election": ofKind(detect.LeaderChange, detect.Unavailable), "flood": ofKind(load...),
	"restart": ofKind(detect.Restart), "freeze": ofKind(detect.Freeze), "stop": ofKind(detect.Stop), "silence": ofKind(detect.Silence, detect.CutOff),
	"stall": ofKind(detect.Stalled), "failures": ofKind(detect.Failures, detect.Loop), "denials": ofKind(detect.Denials), "leases": ofKind(detect.Harm),
	"host":         ofKind(host...),
	"partial_wait": func(s *symptom) bool { return s.Kind == detect.StorageWait && s.Blackout <= s.Duration()/2 },
	"exit":         func(s *symptom) bool { return s.Kind == detect.Exit && s.Exits > 0 },
	"etcd_exit":    func(s *symptom) bool { return s.Kind == detect.Exit && s.Writers[0].IsEtcd() },
}

// ownLease is the topic of the leases that an error's own lines are about.
const ownLease = "own_lease"

func ofKind(own ...detect.Kind) func(*symptom) bool {
	return func(s *symptom) bool { return slices.Contains(own, s.Kind) }
}

func isAmong(s *symptom, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return topics[word] != nil && topics[word](s) || s.Problem != nil && s.Problem.ID == word
	})
}

// bringsIt takes a known error. It explains an exit only if the one that exited logged it, or was its victim.
func bringsIt(cause, effect *symptom) bool {
	if effect.Kind == detect.Exit && !slices.Contains(cause.Writers, effect.Writers[0]) {
		return false
	}
	// One that goes on all day lies beside every fault.
	beganTogether := effect.Start.Sub(cause.Start).Abs() <= longBlackout
	return isAmong(effect, cause.Problem.Brings) && (!cause.Faint || beganTogether || effect.Kind == detect.Exit)
}

func followsIt(cause, effect *symptom) bool {
	return isAmong(cause, effect.Problem.Follows) && effect.Start.Sub(cause.Start) >= -aftermath && effect.End.Sub(cause.End) <= longBlackout
}

// isOwnLease reports a lease whose own requests had the known error.
func isOwnLease(cause, effect *symptom) bool {
	g := effect.Gaps[0]
	isAboutIt := cause.Leases[g.Lease.FullName()] > 0 && g.Speaker == nil || slices.Contains(cause.Writers, g.Speaker)
	return isAboutIt && slices.Contains(cause.Problem.Brings, ownLease)
}

// namesHow takes a webhook, and an error that says how its calls failed.
func namesHow(cause, effect *symptom) bool {
	return effect.Problem.Cause == causeWebhook && effect.Subject == cause.Subject
}

// isItsEnd takes a lease, and the exit of the one who gave it up.
func isItsEnd(cause, effect *symptom) bool {
	return effect.Subject == detect.LostElection && slices.ContainsFunc(cause.Gaps, func(g *gap) bool { return g.Speaker == effect.Writers[0] || g.IsLost() })
}

func isOfServer(cause, _ *symptom) bool {
	return cause.Server != nil && cause.Exits > 0
}

func isOfEtcd(cause, _ *symptom) bool {
	return cause.Writers[0].IsEtcd()
}

// failedBeside takes an exit that has no reason of its own. A program that cannot reach what it needs ends so.
func failedBeside(cause, effect *symptom) bool {
	isBelow := !effect.Writers[0].IsEtcd() && (!effect.Writers[0].IsServer() || !slices.Contains(outage, cause.Kind) && cause.Server == nil || cause.Kind == detect.Unreachable)
	return effect.Exits > 0 && isBelow && (cause.Kind != detect.Exit || cause.Exits > 0 && (cause.Server != nil || cause.Writers[0].IsEtcd()))
}

func knownCause(root *symptom) *Cause {
	return catalogued()[root.Problem.ID]
}

func adviseOnKnown(root *symptom, _ Witnesses) (advice []string) {
	name := "NAME"
	if len(root.Culprits) > 0 {
		name = culpritsOf(root)
	}
	for _, sentence := range root.Problem.Advice {
		advice = append(advice, strings.ReplaceAll(sentence, "{culprit}", name))
	}
	return advice
}

// culprits are the root's. The server does not say whose certificate it refused, but the denials do.
func (t *Tree) culprits() []detect.Culprit {
	for _, s := range t.Symptoms {
		if len(t.Root.Culprits) == 0 && s.Kind == detect.Denials && t.Root.Kind == detect.Known {
			return s.Culprits
		}
	}
	return t.Root.Culprits
}

// namer returns the known error that says how the tree's root failed, if that is a webhook or a silent server. For any other tree it is the root.
func (t *Tree) namer() *symptom {
	named := pick.Where(t.Symptoms, func(s *symptom) bool {
		if s.Kind != detect.Known || t.causes[s] != t.Root {
			return false
		}
		return t.Root.Kind == detect.Webhook && namesHow(t.Root, s) || t.Root.Gone && s.Problem.Reason == "server_down"
	})
	if len(named) == 0 {
		return t.Root
	}
	return slices.MaxFunc(named, func(a, b *symptom) int { return int(a.Duration() - b.Duration()) })
}

// Standing is a known error that kept coming, and harmed no one that the logs show.
type Standing struct {
	evidence.Period
	evidence.Claim
	Cause    *Cause
	Culprits []detect.Culprit
	Count    int
}

// StandingProblem returns that of a tree which is no incident, if it has one.
func StandingProblem(t *Tree) (Standing, bool) {
	const leastLines = 5
	root := t.Root
	if root.Kind != detect.Known || !root.Problem.Bystander || t.IsIncident() || root.Errors < leastLines || root.Duration() < longBlackout {
		return Standing{}, false
	}
	return Standing{root.Period, root.Says[0], knownCause(root), root.Culprits, root.Errors}, true
}
