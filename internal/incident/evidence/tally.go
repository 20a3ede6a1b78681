package evidence

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// maxWordings bounds the texts that Wordings tells apart. Further ones are only counted.
const maxWordings = 8

// Wordings counts lines by the error that they quote.
type Wordings struct {
	Count int
	each  []wording
}

type wording struct {
	text string
	Sample
}

// Add counts one line.
func (w *Wordings) Add(text string, line Line) {
	w.Count++
	if own := w.of(text); own != nil {
		own.Add(line)
	}
}

// Merge counts other's lines too. It changes no memory that a copy shares.
func (w *Wordings) Merge(other Wordings) {
	w.Count, w.each = w.Count+other.Count, slices.Clone(w.each)
	for _, theirs := range other.each {
		if own := w.of(theirs.text); own != nil {
			own.Merge(theirs.Sample)
		}
	}
}

func (w *Wordings) of(text string) *wording {
	if at := slices.IndexFunc(w.each, func(known wording) bool { return known.text == text }); at >= 0 {
		return &w.each[at]
	}
	if len(w.each) == maxWordings {
		return nil
	}
	w.each = append(w.each, wording{text: text})
	return &w.each[len(w.each)-1]
}

// Usual returns the commonest text, and its lines.
func (w *Wordings) Usual() (text string, lines Sample) {
	if len(w.each) == 0 {
		return "", Sample{}
	}
	usual := slices.MaxFunc(w.each, func(a, b wording) int { return cmp.Or(a.Count-b.Count, cmp.Compare(b.text, a.text)) })
	return usual.text, usual.Sample
}

// Link is the span of a request.
type Link struct {
	TraceID [16]byte
	SpanID  [8]byte
}

// maxLinks bounds those of a Tally.
const maxLinks = 16

// Tally sums up any number of requests in the same room.
type Tally struct {
	All Sample
	// InStorage, InQueue and InWebhooks spent most of their time there.
	InStorage, InQueue, InWebhooks Sample
	Failed                         Wordings
	// Lists were answered. Reads are the other reads, of which ReadsInStorage waited there.
	Lists, Reads, ReadsInStorage int
	// Locks are for leases, and Timed are known from more than a time-out line.
	Locks, Timed int
	Unexplained  int
	// Client sent the first, and Others counts those that it did not send.
	Client Client
	Others int

	// Open is the sum of their lengths. Longest is that of the slowest, whose line Slowest is.
	Open, Longest time.Duration
	Slowest       Line
	// Links are the first of them that have a span.
	Links []Link
}

// Add counts one request.
func (t *Tally) Add(r *Request) {
	phase := r.Phase()
	if t.All.Count == 0 {
		t.Client = r.Process()
	}
	t.All.Add(r.Line)
	switch phase {
	case attr.PhaseStorage:
		t.InStorage.Add(r.Line)
	case attr.PhaseQueue:
		t.InQueue.Add(r.Line)
	case attr.PhaseAdmission:
		t.InWebhooks.Add(r.Line)
	}
	if r.Failure != "" {
		t.Failed.Add(r.Failure, cmp.Or(r.ProofOfFailure(), r.Line))
	}
	isAnsweredList := r.IsList() && r.Failure == ""
	count(&t.Lists, isAnsweredList)
	count(&t.Reads, r.IsRead() && !isAnsweredList)
	count(&t.ReadsInStorage, r.IsRead() && !isAnsweredList && phase == attr.PhaseStorage)
	count(&t.Locks, r.MayContend())
	count(&t.Timed, !r.Estimated())
	count(&t.Unexplained, r.IsUnexplained())
	count(&t.Others, r.Process() != t.Client)
	if len(t.Links) < maxLinks && r.SpanID != [8]byte{} {
		t.Links = append(slices.Clip(t.Links), Link{r.TraceID, r.SpanID})
	}
	t.Open += r.Duration()
	if r.Duration() > t.Longest {
		t.Longest, t.Slowest = r.Duration(), r.Line
	}
}

// Merge counts other's requests too. It changes no memory that a copy shares.
func (t *Tally) Merge(other *Tally) {
	switch {
	case t.All.Count == 0:
		t.Client, t.Others = other.Client, other.Others
	case t.Client == other.Client:
		t.Others += other.Others
	default:
		t.Others += other.All.Count
	}
	t.All.Merge(other.All)
	t.InStorage.Merge(other.InStorage)
	t.InQueue.Merge(other.InQueue)
	t.InWebhooks.Merge(other.InWebhooks)
	t.Failed.Merge(other.Failed)
	t.Lists += other.Lists
	t.Reads += other.Reads
	t.ReadsInStorage += other.ReadsInStorage
	t.Locks += other.Locks
	t.Timed += other.Timed
	t.Unexplained += other.Unexplained
	t.Links = append(slices.Clip(t.Links), other.Links[:min(len(other.Links), maxLinks-len(t.Links))]...)
	t.Open += other.Open
	if other.Longest > t.Longest {
		t.Longest, t.Slowest = other.Longest, other.Slowest
	}
}

// Answered counts those that did not fail.
func (t *Tally) Answered() int {
	return t.All.Count - t.Failed.Count
}

// HasOnlyWrites overlooks LISTs that were answered, since a large one is slow at any time.
func (t *Tally) HasOnlyWrites() bool {
	return t.Reads == 0 && t.All.Count > t.Lists
}

func count(n *int, holds bool) {
	if holds {
		*n++
	}
}
