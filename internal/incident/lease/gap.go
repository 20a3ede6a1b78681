package lease

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Verdicts on a lease.
const (
	Delayed    = "delayed"
	AtRisk     = "at_risk"
	LikelyLost = "likely_lost"
	Lost       = "lost"
)

// Verdicts lists them from mild to grave.
var Verdicts = []string{Delayed, AtRisk, LikelyLost, Lost}

// Ending is the state in which a gap leaves its lease. Of two that the evidence supports, the later in this list holds.
type Ending uint8

const (
	// Unjudged may have been a loss, and is always a blind spot.
	Unjudged Ending = iota

	// Released was given up of the holder's own will.
	Released
	// Restarted ran out while its holder, which had ended with no failure, was started again.
	Restarted

	// Slow had its requests answered in time.
	Slow
	// Resumed had a holder that fell silent, and then went on unopposed.
	Resumed

	// Strained had a request fail, or wait for half the deadline.
	Strained
	// Outwaited had a holder that was still waiting past its deadline, and got its answer.
	Outwaited
	// Survived looks lost in a server's log, but its holder's own log goes on and does not say so.
	Survived
	// Barred could not be read by a client that is not seen to have held it.
	Barred
	// Pardoned is a node's, which no controller manager was there to mark.
	Pardoned

	// Refused had its holder's requests fail up to the deadline.
	Refused
	// RanOut had no renewal for longer than its holder waits.
	RanOut
	// Marked is a node's, which the controller manager gave up on.
	Marked

	// TakenOver went to a standby that had waited for it to run out.
	TakenOver
	// GaveUp had a holder that logged the loss.
	GaveUp
)

// Gap is a time in which a lease had no renewal, or its client no good answer.
type Gap struct {
	// Period is the time that its Ending rests on.
	evidence.Period
	Lease    apipath.Target
	Deadline Deadline
	Ending   Ending
	// Decisive is the time in which the holder failed to renew.
	Decisive evidence.Period
	// Noticed is the analysis's time when the last of its evidence came.
	Noticed time.Time

	// Server is the one that its client asked, or else the log that tells of it.
	Server *evidence.Writer
	// Holder is its client, and Successor the one that took it over, where the logs name them.
	Holder, Successor string
	// Silent says that no request of the holder arrived in the decisive time, while its server served others.
	Silent bool
	Tries  Tries

	// LastRenewed and RenewedAgain have no time if no audit log shows them. Without the second, Unrenewed ends with the log.
	LastRenewed, RenewedAgain evidence.Line
	Unrenewed                 evidence.Period
	// Rhythm is the time between its renewals, or zero.
	Rhythm time.Duration
	// Word is the line in which the holder, or for a node the controller manager, gave it up.
	Word evidence.Line
	// Speaker wrote that, and LastError before it.
	Speaker   *evidence.Writer
	LastError evidence.Line

	doubt doubt
	// isTooLong says that the holder cannot have kept the lease so long, if the logs show all.
	isTooLong bool
	// These are what it was made from.
	record    *record
	before    *evidence.Stretch
	struggles []*struggle
	words     []*word
}

// Verdict is empty for a gap that was planned, or has none.
func (g *Gap) Verdict() string {
	switch g.Ending {
	case GaveUp, TakenOver:
		return Lost
	case Marked, RanOut, Refused:
		return LikelyLost
	case Pardoned, Barred, Survived, Outwaited, Strained:
		return AtRisk
	case Resumed, Slow:
		return Delayed
	case Restarted, Released, Unjudged:
	}
	return ""
}

// IsLost reports whether it was lost, or likely lost.
func (g *Gap) IsLost() bool {
	return g.Ending >= Refused
}

// IsPlanned reports a handover.
func (g *Gap) IsPlanned() bool {
	return g.Ending == Released || g.Ending == Restarted
}

// IsTrouble reports whether it is worth telling by itself. One quick failure is not, since a client that is being stopped causes that too.
func (g *Gap) IsTrouble() bool {
	return g.IsLost() || g.Ending == Resumed || g.Verdict() == AtRisk && (g.Tries.hasSuffered() || g.Ending == Pardoned || len(g.words) > 0)
}

// Purpose says what the lease is for.
func (g *Gap) Purpose() string {
	return g.Deadline.purpose
}

// Why explains a verdict of AtRisk on a lease that went unanswered past its deadline.
func (g *Gap) Why() string {
	return map[Ending]string{
		Outwaited: fmt.Sprintf("its client was still waiting after %s and got its answer, so it had not given up", evidence.Seconds(g.Duration())),
		Survived:  "its holder's own log goes on, and does not say that it gave up",
		Barred:    "its client could not read it, and is not seen to have held it",
		Pardoned:  "the controller manager lost its own lease, which starts every node's grace period anew",
	}[g.Ending]
}

// Unanswered is the time in which its client had no good answer, or else the gap's own.
func (g *Gap) Unanswered() evidence.Period {
	return cmp.Or(g.Tries.Period, g.Period)
}

// Absence is how long a silent holder is known to have been away. An elector's lease does not wait for it.
func (g *Gap) Absence() evidence.Period {
	if g.Purpose() != apipath.NodeHeartbeat && g.Duration() > longestLease*g.Deadline.Length {
		return g.Decisive
	}
	return g.Period
}

// Outline returns a copy with no text of lines, which keeps none of its lease's history alive.
func (g *Gap) Outline() *Gap {
	return &Gap{
		Period: g.Period, Lease: g.Lease, Deadline: g.Deadline, Ending: g.Ending, Server: g.Server, Holder: g.Holder,
		Unrenewed: g.Unrenewed, RenewedAgain: evidence.Line{Time: g.RenewedAgain.Time},
	}
}

// WorstFirst orders by verdict, and then by the share of the deadline that passed.
func WorstFirst(a, b *Gap) int {
	share := func(g *Gap) float64 { return g.Duration().Seconds() / g.Deadline.Length.Seconds() }
	graver := slices.Index(Verdicts, b.Verdict()) - slices.Index(Verdicts, a.Verdict())
	return cmp.Or(graver, cmp.Compare(share(b), share(a)), byName(a, b))
}

func byName(a, b *Gap) int {
	return cmp.Or(cmp.Compare(a.Lease.Namespace, b.Lease.Namespace), cmp.Compare(a.Lease.Name, b.Lease.Name))
}

// doubt is why a gap has no verdict. It completes the gap's sentence.
type doubt string

const (
	doubtHole       doubt = "An audit log has a hole then, in which it may have been renewed."
	doubtLogEnds    doubt = "The log of its holder's server ends there, and no other shows a renewal."
	doubtOneWrite   doubt = "Another client then took it, but the log starts too late to show that it had a holder."
	doubtLongWait   doubt = "It was taken after a longer wait than its deadline explains. Either a server's audit log is missing, or the servers' clocks differ, or its deadline is longer and needs --deadline."
	doubtNoTaker    doubt = "No one renewed it again. Its holder was removed, or failed, or turned to a server whose log is missing."
	doubtNoRead     doubt = "The log lacks the reads of the client that then took it, which tell a takeover from a handover."
	doubtCameBack   doubt = "Its holder then went on, and may have been restarted, or have used a server whose log is missing."
	doubtTwoLengths doubt = "Its requests leave open whether that passed its deadline, which --deadline can set."
	doubtClocks     doubt = "clocks"
)

// Doubt is an unjudged gap as a blind spot.
func (g *Gap) Doubt() string {
	if g.doubt == doubtClocks {
		return fmt.Sprintf("%s seems to have had two holders from %s, on different servers. The clocks of those differ by at least that much, so causes and verdicts may be wrong.",
			g.Lease.FullName(), g.Period)
	}
	return fmt.Sprintf("%s may have been lost: the logs show no renewal from %s. %s", g.Lease.FullName(), g.Unrenewed, g.doubt)
}
