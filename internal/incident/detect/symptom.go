// Package detect finds symptoms: the times in which something was wrong, whatever the cause.
// Each file has one. What a detector holds grows with the symptoms that it has found, not with their requests.
package detect

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/problem"
)

// Kind says what a symptom is.
type Kind uint8

// Each is described in the file that finds it.
const (
	Flood Kind = iota
	Queueing
	SlowSync
	SlowSQL
	NoSpace
	Webhook
	Restart
	Freeze
	Stop
	LeaderChange
	Unreachable
	Unavailable
	StorageWait
	Stalled
	Failures
	Denials
	Loop
	Silence
	CutOff
	SlowClient
	Harm
	HostStall
	Overwrite
	Known
	Exit

	// KindCount is how many there are.
	KindCount = iota
)

// Kinds of culprit.
const (
	EtcdMemberCulprit = "etcd_member"
	ServerCulprit     = "server"
	WebhookCulprit    = "webhook"
	ClientCulprit     = "client"
	NodeCulprit       = "node"
)

// Culprit is who or what a symptom points to.
type Culprit struct {
	Kind, Name string
}

// Symptom is one time in which one thing was wrong.
type Symptom struct {
	evidence.Period
	Kind Kind
	// Subject tells it from another of its kind and time, by a name that is the same saved and live.
	Subject string
	// Server is set if it is confined to one. Servers are those that felt it.
	Server   *evidence.Writer
	Servers  evidence.Writers
	Culprits []Culprit
	// Says has what shows it. The first can stand for it in a timeline.
	Says []evidence.Claim
	// Noticed is the analysis's time when the last of its evidence came.
	Noticed time.Time

	// Faint is no incident by itself, but can be the root of one, or a part. Planned was done in order.
	Faint, Planned bool
	// Failing says that it shows requests to have failed, or a server to have been stuck.
	Failing bool
	// Gone says that its server is not back yet.
	Gone bool
	// Hung says that a webhook kept its callers waiting. Errors counts those with which etcd answered, or the lines of a known one.
	Hung   bool
	Errors int
	// Habit is the time in which it has kept coming, which may be longer than its own.
	Habit evidence.Period
	// Down is the time in which a server was away. Blackout is the longest in which no server served.
	Down     evidence.Period
	Blackout time.Duration
	// Busy is the time that slow operations took in all.
	Busy time.Duration

	// Requests are those that show it, and Obstacle what their own lines name.
	Requests evidence.Tally
	Obstacle evidence.Obstacle
	// Own are those that no other symptom has as its own. Waited counts the answered ones that none has.
	Own    evidence.Tally
	Waited Waited

	// Problem is set for a known error. Writers printed that, or exited, and Leases are those that its lines are about.
	Problem *problem.Problem
	Writers []*evidence.Writer
	Leases  map[string]int
	// Exits counts those of a program that failed.
	Exits int

	Stall *Stall
	Gaps  []*lease.Gap

	parts []*spell
	// before is the stretch that a hole follows.
	before *evidence.Stretch
}

// Waited counts slow requests that were answered, and name no obstacle.
type Waited struct {
	Lists, Others int
}

// newSymptom returns one that is made of the spells, and ends their life when it is settled.
func newSymptom(kind Kind, parts ...*spell) *Symptom {
	s := &Symptom{Kind: kind}
	s.take(parts...)
	return s
}

func (s *Symptom) take(parts ...*spell) {
	for _, part := range parts {
		s.Cover(part.Period)
		s.Servers, s.Noticed = s.Servers.With(part.servers...), evidence.Later(s.Noticed, part.noticed)
		s.Requests.Merge(&part.requests)
		s.Waited.Lists, s.Waited.Others = s.Waited.Lists+part.waited.Lists, s.Waited.Others+part.waited.Others
		if part.of == obstructed {
			s.Own.Merge(&part.requests)
		}
	}
	s.parts = append(s.parts, parts...)
}

func (s *Symptom) say(lines []evidence.Line, format string, args ...any) {
	s.Says = append(s.Says, evidence.Claimf(lines, format, args...))
}

// Settle keeps the symptom from being found again.
func (s *Symptom) Settle() {
	for _, part := range s.parts {
		part.isSettled = true
	}
	if s.before != nil {
		s.before.Settled = true
	}
	for _, g := range s.Gaps {
		g.Settle()
	}
}
