package detect

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// longestOutage is the longest hole that is put down to what follows it. A longer one is more likely a missing file.
	longestOutage = 10 * time.Minute
	// startUp is how long a server takes from its first line to its last start-up hook, at most.
	startUp = time.Minute
	// ShutDown is how long a server can take to stop: it waits a minute for its watches, after any --shutdown-delay-duration.
	ShutDown = 3 * time.Minute
)

// addAbandoned keeps the requests that may have waited in a server's socket until their clients gave up.
func (d *Detector) addAbandoned(r *evidence.Request, now time.Time) {
	if r.Abandoned && !r.IsSlow() {
		d.spells.extend(key{of: abandoned, writer: r.Writer}, evidence.Instant(r.End), lull, now).addRequest(r)
	}
}

// findOutages finds the times in which a server served nothing: it was restarted, or frozen.
func findOutages(s *scene) (found []*Symptom) {
	for _, starts := range pick.Groups(s.signs(evidence.ServerStarted), writerOf) {
		found = append(found, s.restarts(starts)...)
	}
	for _, server := range s.Servers {
		for i := 1; i < len(server.Active); i++ {
			before, after := server.Active[i-1], server.Active[i]
			isTaken := slices.ContainsFunc(found, func(o *Symptom) bool { return o.before == before })
			if freeze := s.freeze(before, after); freeze != nil && !isTaken {
				found = append(found, freeze)
			}
		}
	}
	return found
}

// restarts takes one server's starts. It logs its version, and then makes requests that no running one does (its post-start hooks).
func (s *scene) restarts(starts []*spell) (found []*Symptom) {
	var last *Symptom
	var lastStart time.Time
	for _, start := range starts {
		before, after := holeBefore(s.Servers.Of(start.writer), start)
		isSameStart := before == nil && start.Start.Sub(lastStart) <= startUp || last != nil && before != nil && before == last.before
		// The first line of a start comes some seconds before the first audit event.
		ranBefore := !start.writer.Logged.IsZero() && start.Start.Sub(start.writer.Logged.Start) > startUp/2
		switch {
		case isSameStart && last != nil:
			last.take(start)
			continue
		case isSameStart:
			continue
		case before != nil && !before.Settled, before == nil && ranBefore:
			last = s.restart(start, before, after, lastStart)
			found = append(found, last)
		default:
			last = nil
		}
		lastStart = start.Start
	}
	return found
}

// holeBefore returns the stretches on either side of the hole that a start ends, if the server's audit log has one.
func holeBefore(server *traffic.Server, start *spell) (before, after *evidence.Stretch) {
	for i := len(server.Active) - 1; i > 0; i-- {
		before, after = server.Active[i-1], server.Active[i]
		hole := evidence.Between(before.End, after.Start)
		if hole.Start.After(start.Start.Add(evidence.Skew)) {
			continue
		}
		if hole.Near(start.Period, startUp/2) && hole.Duration() <= longestOutage {
			return before, after
		}
		break
	}
	return nil, nil
}

func (s *scene) restart(start *spell, before, after *evidence.Stretch, lastStart time.Time) *Symptom {
	r := outage(Restart, start.writer, evidence.Between(start.Start.Add(-evidence.ShortestHole), start.Start), start)
	lines := []evidence.Line{start.first.Line}
	if before != nil {
		r = outage(Restart, start.writer, evidence.Between(before.End, evidence.Later(after.Start, start.Start)), start)
		r.before, lines = before, []evidence.Line{before.Last, start.first.Line, after.First}
	}
	stop := s.stopBefore(r, evidence.Later(r.Start.Add(-ShutDown), lastStart))
	if stop == nil && s.lacksEveryLog(r) {
		r.Faint = true
		r.say(lines, "The server on %s started again at %s, after a time that every log lacks.", r.Server.Label(), evidence.TimeOfDay(start.Start))
		return r
	}
	if stop == nil {
		r.Failing = !r.Server.Logged.IsZero() && r.Server.Logged.Start.Before(r.Start) // its own log would have shown one
		r.say(lines, "The server on %s started again at %s, with no sign of a shutdown before.", r.Server.Label(), evidence.TimeOfDay(start.Start))
		return r
	}
	r.take(stop)
	r.Planned, r.Faint = true, true
	r.say([]evidence.Line{stop.first.Line, start.first.Line}, "The server on %s was shut down in order at %s, and started again at %s.",
		r.Server.Label(), evidence.TimeOfDay(stop.Start), evidence.TimeOfDay(start.Start))
	return r
}

// lacksEveryLog reports a time that the log of a server which did not restart lacks too. A shutdown may lie in what is missing.
func (s *scene) lacksEveryLog(restart *Symptom) bool {
	lately := evidence.Between(restart.Start.Add(-ShutDown), restart.Start.Add(evidence.ShortestHole))
	isMissing := func(hole evidence.Period) bool { return hole.Duration() >= traffic.LongHole && s.Servers.AllLack(hole) }
	return slices.ContainsFunc(s.Servers, func(other *traffic.Server) bool {
		started := func(start *spell) bool { return start.writer == other.Writer && start.Near(restart.Period, startUp) }
		return slices.ContainsFunc(other.Active.Holes(lately), isMissing) && !slices.ContainsFunc(s.signs(evidence.ServerStarted), started)
	})
}

func outage(kind Kind, server *evidence.Writer, down evidence.Period, parts ...*spell) *Symptom {
	o := newSymptom(kind, parts...)
	o.Cover(down)
	o.Down, o.Server, o.Culprits = down, server, []Culprit{{ServerCulprit, server.Label()}}
	return o
}

// stopBefore returns the first sign since that time that the server was shut down in order, or nil.
func (s *scene) stopBefore(restart *Symptom, since time.Time) *spell {
	for _, stop := range near(s.signs(evidence.ServerStopping, evidence.OwnWatchesEnded), evidence.Between(since, restart.End), 0) {
		// A server that lost etcd ends its own watches too, but goes on to serve.
		between := evidence.Between(stop.End, restart.Down.Start)
		servedOn := traffic.Servers{s.Servers.Of(restart.Server)}.ServedFor(traffic.LongHole, between)
		fellSilent := restart.before != nil && between.Duration() <= startUp+evidence.ShortestHole && !servedOn
		if stop.writer == restart.Server && (stop.sign == evidence.ServerStopping || fellSilent) {
			return stop
		}
	}
	return nil
}

// The kernel accepts connections for a process that does not run. When it runs again it reads requests whose clients have left.
func (s *scene) freeze(before, after *evidence.Stretch) *Symptom {
	hole := evidence.Between(before.End, after.Start)
	if before.Settled || !traffic.WasBusy(before) || hole.Duration() > longestOutage {
		return nil
	}
	left := pick.Where(s.all, func(part *spell) bool {
		return part.of == abandoned && part.writer == before.Writer && part.Near(evidence.Instant(hole.End), evidence.Release)
	})
	if len(left) == 0 {
		return nil
	}
	f := outage(Freeze, before.Writer, hole, left...)
	f.before, f.Failing, f.End = before, true, evidence.Earlier(f.End, hole.End.Add(evidence.Release))
	f.say([]evidence.Line{before.Last, after.First}, "The server on %s logged no request for %s, and did not restart.", f.Server.Label(), evidence.Seconds(hole.Duration()))
	f.say(f.Requests.All.Lines(), "When it woke, the clients of %s had already left.", plaintext.Count(f.Requests.All.Count, "request"))
	return f
}

// findStops finds the etcd members and servers that were told to stop.
func findStops(s *scene) (found []*Symptom) {
	for _, part := range s.signs(evidence.EtcdStopping, evidence.ServerStopping) {
		stop := &Symptom{Kind: Stop, Period: part.Period, Faint: true, Planned: true, Noticed: part.noticed}
		if part.sign == evidence.EtcdStopping {
			stop.parts = []*spell{part}
			stop.say(part.lines.Lines(), "etcd on %s was told to stop.", part.writer.Label())
		} else {
			stop.Server = part.writer
			stop.say(part.lines.Lines(), "The server on %s began to shut down.", part.writer.Label())
		}
		found = append(found, stop)
	}
	return found
}

// Explains reports whether the symptom is the outage in the hole after that stretch.
func (s *Symptom) Explains(before *evidence.Stretch) bool {
	return s.before == before
}
