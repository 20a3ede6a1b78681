package decode

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/message"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// Lines about a request follow its block within milliseconds, or seconds on a starved server.
	recentAge = 10 * time.Second
	maxRecent = 1024
	// timeoutSlack is how long before its time-out a block can have been printed.
	timeoutSlack = 250 * time.Millisecond
	// sharedSlack is the same for a collection. Many ask for one, so an earlier block is more likely another's, which was answered.
	sharedSlack = 20 * time.Millisecond
)

// Request is what later lines need to know of a request's block. It is stored in checkpoints.
type Request struct {
	Method  string `json:"method,omitempty"`
	Path    string `json:"path"`
	AuditID string `json:"audit_id,omitempty"`

	TraceID   [16]byte `json:"trace_id"`
	RootID    [8]byte  `json:"root_id"`
	TimeoutID [8]byte  `json:"timeout_id"`

	// Printed is the time of the block's header, read as the headers around it are. End is its root's end.
	Printed time.Time `json:"printed"`
	End     time.Time `json:"end"`
	// Aborted says that a line has named it as timed out; Reported, that it has its time-out span.
	Aborted  bool `json:"aborted,omitempty"`
	Reported bool `json:"reported,omitempty"`
}

// recent holds one source's latest requests, oldest first.
type recent []Request

func (r *recent) add(req Request) {
	stale := 0
	for stale < len(*r) && (req.Printed.Sub((*r)[stale].Printed).Abs() > recentAge || len(*r)-stale >= maxRecent) {
		stale++
	}
	if stale == len(*r) {
		*r = (*r)[:0] // the usual case, which needs no new memory
		stale = 0
	}
	*r = append((*r)[stale:], req)
}

func (r recent) byAuditID(id string, at time.Time) *Request {
	for i := range slices.Backward(r) {
		if at.Sub(r[i].Printed).Abs() > recentAge {
			break
		}
		if r[i].AuditID == id {
			return &r[i]
		}
	}
	return nil
}

// timedOut finds the block behind a post-timeout line, which names only a method and a path.
// A handler prints its block as it returns, so between the time-out and the line.
func (r recent) timedOut(m *message.Message, at time.Time) *Request {
	target, isResource := apipath.ParseURL(m.Path)
	isCollection := isResource && target.Name == ""
	var found *Request
	for i := range slices.Backward(r) {
		req := &r[i]
		methodFits := req.Method == m.Method || req.Method == ""
		if req.Reported || req.Path != m.Path || !methodFits {
			continue
		}
		slack := timeoutSlack
		if isCollection && !req.Aborted {
			slack = sharedSlack
		}
		if age := at.Sub(req.Printed); age < -timeoutSlack || age > min(m.Elapsed+slack, recentAge) {
			continue
		}
		if found == nil || req.Aborted && !found.Aborted {
			found = req
		}
	}
	return found
}
