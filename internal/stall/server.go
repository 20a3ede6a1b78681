package stall

import (
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// Server is one API server: one distinct resource.
type Server struct {
	// Key is the same for equal resources. Name is for people.
	Key, Name string
	Resource  pcommon.Resource

	heard    time.Time
	requests []*Request
	owners   map[pcommon.SpanID]*Request
	// waiting holds spans by the parent that has not come yet.
	waiting      map[pcommon.SpanID][]child
	waitingSpans int
	evidence     []evidence
}

// evidence is a line that blames storage, or a webhook if it names one.
type evidence struct {
	at, arrived time.Time
	webhook     string
}

func newServer(key string, resource pcommon.Resource) *Server {
	s := &Server{Key: key, Resource: pcommon.NewResource(), owners: map[pcommon.SpanID]*Request{}, waiting: map[pcommon.SpanID][]child{}}
	resource.CopyTo(s.Resource)

	first := func(keys ...string) string {
		for _, key := range keys {
			if value, ok := resource.Attributes().Get(key); ok {
				return value.AsString()
			}
		}
		return ""
	}
	s.Name = first(attr.LogSource, attr.K8sPodName, "service.instance.id", "host.name", "k8s.node.name", attr.ServiceName)
	if cluster := first("k8s.cluster.name"); cluster != "" {
		s.Name = cluster + "/" + s.Name
	}
	return s
}

func (s *Server) held() int {
	return len(s.requests) + len(s.owners) + s.waitingSpans + len(s.evidence)
}

func (s *Server) dropEvidence(before time.Time) {
	s.evidence = slices.DeleteFunc(s.evidence, func(e evidence) bool { return e.arrived.Before(before) })
	maps.DeleteFunc(s.waiting, func(_ pcommon.SpanID, children []child) bool {
		if !children[0].arrived.Before(before) {
			return false
		}
		s.waitingSpans -= len(children)
		return true
	})
}
