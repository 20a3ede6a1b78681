package evidence

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Pulse is any request in a log that has them all. Pulses are not kept, only the runs that they form.
// A pulse has no ID, and its text can be a slice of a whole read buffer, so whatever is kept of it must be copied.
type Pulse struct {
	Fact
	// Served says that it got a quick, good answer, for which etcd was needed.
	Served bool
	// Lease is set if it asked for one. Renews says that it wrote that with success.
	Lease   apipath.Target
	Renews  bool
	Client  Client
	Timeout time.Duration
	Share   Share
	// Author is the user who stored something by it, if that was no lease.
	Author string
	// EndsWatch says that it is the end of a watch by Client, and IsOwn that this is the server itself.
	EndsWatch, IsOwn bool
}

// RunKind says what a run's pulses have in common.
type RunKind uint8

// The first two are of a whole server, and the others of one client and one lease.
const (
	Active RunKind = iota
	Serving
	Renewing
	Asking
)

// The longest pause inside a server's run. Probes and standbys alone ask more often than ShortestHole.
const (
	ShortestHole = 5 * time.Second
	ServingGap   = 3 * time.Second
)

// Run is a time in which pulses of one kind followed each other closely.
type Run struct {
	Period
	Writer *Writer
	Kind   RunKind
	// Gap is the longest pause after which it still continues an earlier run.
	Gap         time.Duration
	First, Last Line
	Count       int
	// Longest is the longest pause in it.
	Longest Period

	Lease   apipath.Target
	Client  Client
	Timeout time.Duration
	Share   Share
	// Latest is kept for renewals. Strays counts the reads between them that no write followed, which are another replica's.
	Latest LastInstants
	Strays int
}

// Shift corrects the run's times.
func (r *Run) Shift(by time.Duration) {
	r.Period = r.Shifted(by)
	r.Longest = r.Longest.Shifted(by)
	r.First.shift(by)
	r.Last.shift(by)
	for i, at := range r.Latest {
		if at != 0 {
			r.Latest[i] += int64(by)
		}
	}
}

// LastInstants holds the latest that it was given, in Unix nanoseconds, the last first.
type LastInstants [4]int64

// Add keeps those of the instants that are late enough.
func (l *LastInstants) Add(instants ...int64) {
	for _, at := range instants {
		i := slices.IndexFunc(l[:], func(known int64) bool { return known <= at })
		if i >= 0 && l[i] != at {
			copy(l[i+1:], l[i:])
			l[i] = at
		}
	}
}

// Pause returns the time from the nth instant back to the one before, or zero if there is none.
func (l *LastInstants) Pause(n int) time.Duration {
	if l[n+1] == 0 {
		return 0
	}
	return time.Duration(l[n] - l[n+1])
}

// Rhythm returns the shortest pause from the nth on, or zero. A client that takes a lease writes again at once, which is no pause.
func (l *LastInstants) Rhythm(n int) (shortest time.Duration) {
	for ; n+1 < len(l); n++ {
		if pause := l.Pause(n); pause >= SlowRequest && (shortest == 0 || pause < shortest) {
			shortest = pause
		}
	}
	return shortest
}
