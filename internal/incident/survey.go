package incident

import (
	"maps"
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/join"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/order"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
)

// survey takes a cluster's batches in any order. It notes what holds for a whole log, and passes on the rest to be put in order.
type survey struct {
	rules   *lease.Rules
	writers map[writerKey]*evidence.Writer
	runs    map[evidence.Clock]*join.Runs
	anchors join.Anchors
	authors traffic.Authors
	put     func(evidence.Clock, order.Item)
}

type writerKey struct {
	id   string
	part int
}

func newSurvey(rules *lease.Rules, put func(evidence.Clock, order.Item)) *survey {
	return &survey{rules: rules, put: put, writers: map[writerKey]*evidence.Writer{}, runs: map[evidence.Clock]*join.Runs{}}
}

// add keeps the batch's requests and signs, and nothing of its pulses.
func (s *survey) add(b *evidence.Batch) *evidence.Writer {
	key := writerKey{b.Source.ID, b.Source.Part}
	if s.writers[key] == nil {
		s.writers[key] = &evidence.Writer{Source: b.Source}
	}
	w := s.writers[key]
	w.Learn(b)
	s.rules.Minor = max(s.rules.Minor, b.Minor)
	for _, r := range b.Requests {
		clock := evidence.Clock{Writer: w, Stamp: r.Stamp}
		s.rules.Timeouts.NoteRequest(s.rules.Cluster, r)
		s.anchors.AddRequest(clock, r)
		s.put(clock, order.Item{Request: r})
	}
	for _, sign := range b.Signs {
		clock := evidence.Clock{Writer: w, Stamp: sign.Stamp}
		s.rules.Timeouts.NoteSign(s.rules.Cluster, sign)
		s.anchors.AddSign(clock, sign)
		s.put(clock, order.Item{Sign: sign})
	}
	var runs *join.Runs
	for i := range b.Pulses {
		p := &b.Pulses[i]
		if i == 0 || p.Stamp != b.Pulses[i-1].Stamp {
			runs = s.runsOf(evidence.Clock{Writer: w, Stamp: p.Stamp})
		}
		runs.Add(p)
		s.authors.Add(p)
	}
	return w
}

func (s *survey) runsOf(clock evidence.Clock) *join.Runs {
	if s.runs[clock] != nil {
		return s.runs[clock]
	}
	s.runs[clock] = &join.Runs{
		SafeGap: s.rules.SafeGap,
		Sign:    func(sign *evidence.Sign) { s.put(clock, order.Item{Sign: sign}) },
		Took:    func(p *evidence.Pulse) { s.anchors.AddAcquisition(clock, p.Lease, p.End) },
		Run: func(run *evidence.Run) {
			s.rules.Timeouts.NoteRun(s.rules.Cluster, run)
			s.put(clock, order.Item{Run: run})
		},
	}
	return s.runs[clock]
}

// flush passes on the runs as far as they have come.
func (s *survey) flush() {
	for _, runs := range s.runs {
		runs.Flush()
	}
}

func (s *survey) sortedWriters() []*evidence.Writer {
	return slices.SortedFunc(maps.Values(s.writers), evidence.ByName)
}

func (s *survey) forget(w *evidence.Writer) {
	delete(s.writers, writerKey{w.ID, w.Part})
	maps.DeleteFunc(s.runs, func(clock evidence.Clock, _ *join.Runs) bool { return clock.Writer == w })
	s.anchors.Forget(w)
}
