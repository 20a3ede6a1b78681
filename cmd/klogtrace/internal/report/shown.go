package report

import (
	"cmp"
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// maxShown bounds the requests on the HTML page, and maxShownBytes the memory that they take.
const maxShown, maxShownBytes = 10_000, 24 << 20

type shownRequest struct {
	*evidence.Request
	rank, bytes int
}

// shownRequests keeps the requests that matter most: failures, then those for leases, then the slowest.
type shownRequests struct {
	kept  []shownRequest
	bytes int
	// count includes those that were left out, of which firstLeftOut mattered most.
	count        int
	firstLeftOut shownRequest
}

func mattersMore(a, b shownRequest) int {
	return cmp.Or(b.rank-a.rank, cmp.Compare(b.Duration(), a.Duration()))
}

func (s *shownRequests) add(r *evidence.Request) {
	s.count++
	shown := shownRequest{Request: r}
	for _, matters := range []bool{r.Failure != "", r.Target.IsLease()} {
		shown.rank *= 2
		if matters {
			shown.rank++
		}
	}
	if s.firstLeftOut.Request != nil && mattersMore(shown, s.firstLeftOut) >= 0 {
		return
	}
	shown.Request = new(*r)
	shown.Line.Text, shown.Proof.Text = "", "" // the page shows Lines
	shown.bytes = shown.Bytes()
	s.kept, s.bytes = append(s.kept, shown), s.bytes+shown.bytes
	if len(s.kept) >= 2*maxShown || s.bytes >= maxShownBytes+maxShownBytes/8 {
		s.trim()
	}
}

// trim keeps the bounds, and puts first those that matter most.
func (s *shownRequests) trim() {
	slices.SortStableFunc(s.kept, mattersMore)
	s.bytes = 0
	for n, shown := range s.kept {
		if n == maxShown || s.bytes+shown.bytes > maxShownBytes {
			s.firstLeftOut, s.kept = shown, slices.Delete(s.kept, n, len(s.kept))
			return
		}
		s.bytes += shown.bytes
	}
}
