package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// An error keeps coming if it shows in so many different minutes, and is still there in the last of its log.
	leastMinutes, stillThere = 10, 5 * time.Minute
	// maxRecurring bounds the errors that are told apart. A program has a few thousand lines that can log one.
	maxRecurring = 10_000
)

// harmless are errors that any cluster has all day: a client that hangs up, a race that is retried, or a token that has just run out.
var harmless = []string{
	"context canceled", "client disconnected", "stream closed", "broken pipe", "connection reset by peer", "use of closed network connection", "Handler timeout",
	"the object has been modified", "already exists", "not found", "too old resource version", "required revision has been compacted", "is being terminated",
	"invalid bearer token", "OpenAPI", "stale GroupVersion discovery", "metrics.k8s.io", "Error proxying data", "TLS handshake error",
}

type recurringKey struct {
	program, source, message string
}

type recurringError struct {
	evidence.Period
	count, minutes int
	minute         time.Time
	first          evidence.Line
}

// recurring counts the errors that no rule reads.
type recurring map[recurringKey]*recurringError

func (all recurring) add(b *evidence.Batch) {
	for _, line := range b.Errors {
		if slices.ContainsFunc(harmless, func(words string) bool { return strings.Contains(line.Text, words) }) {
			continue
		}
		key := recurringKey{b.Source.Program, line.Source, firstWords(line.Message)}
		e := all[key]
		if e == nil && len(all) >= maxRecurring {
			continue
		}
		if e == nil {
			e = &recurringError{first: line.Line}
			key.message, e.first.Text = strings.Clone(key.message), strings.Clone(line.Text)
			all[key] = e
		}
		if minute := line.Time.Truncate(time.Minute); !minute.Equal(e.minute) {
			e.minute, e.minutes = minute, e.minutes+1
		}
		e.count++
		e.Cover(evidence.Instant(line.Time))
	}
}

// firstWords is a message up to where its names and numbers begin.
func firstWords(message string) string {
	const longest = 60
	if end := strings.IndexAny(message, "0123456789\":/=\n"); end >= 0 {
		message = message[:end]
	}
	return plaintext.Clip(message, longest)
}

// standing returns those that kept coming up to the end, the most frequent first.
func (all recurring) standing(end time.Time) (problems []StandingProblem) {
	for _, key := range slices.SortedFunc(maps.Keys(all), func(a, b recurringKey) int {
		return cmp.Or(all[b].count-all[a].count, a.compare(b))
	}) {
		e := all[key]
		if e.minutes < leastMinutes || end.Sub(e.End) > stillThere {
			continue
		}
		says := fmt.Sprintf("%s keeps logging one error, %d times from %s.", key.program, e.count, e.Period)
		problems = append(problems, StandingProblem{
			Claim: newClaim(evidence.Claim{Says: says, Lines: []evidence.Line{e.first}}), Cause: evidence.Unknown, Culprits: []Culprit{},
			Start: Time{e.Start}, End: Time{e.End}, Count: e.count,
		})
	}
	return problems
}

// beganWith quotes the first few errors that no log had before the incident.
func (all recurring) beganWith(incident evidence.Period) (claims []evidence.Claim) {
	const lead, mostQuoted = 10 * time.Second, 3
	beginning := evidence.Between(incident.Start.Add(-lead), incident.End)
	fresh := pick.Where(slices.Collect(maps.Keys(all)), func(key recurringKey) bool { return beginning.Near(evidence.Instant(all[key].Start), 0) })
	slices.SortFunc(fresh, func(a, b recurringKey) int { return cmp.Or(all[a].Start.Compare(all[b].Start), a.compare(b)) })
	for _, key := range fresh[:min(len(fresh), mostQuoted)] {
		claims = append(claims, evidence.Quoting(all[key].first, "%s began to log this error then.", key.program))
	}
	return claims
}

func (a recurringKey) compare(b recurringKey) int {
	return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.message, b.message), cmp.Compare(a.program, b.program))
}
