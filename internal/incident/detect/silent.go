package detect

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// Hush is a server's silence that still goes on. Only a live analysis knows of one: a saved log may just have been cut off there.
type Hush struct {
	Length  time.Duration
	Noticed time.Time
	// IsProven says that its log is still being read.
	IsProven bool
}

// findSilentServers finds the outages that have no end yet. Once the server is back, its first lines say which kind it was.
func findSilentServers(s *scene) (found []*Symptom) {
	for _, server := range s.Servers {
		hush, isSilent := s.Silent[server.Writer]
		if !isSilent || len(server.Active) == 0 {
			continue
		}
		before, started := server.Active[len(server.Active)-1], s.lastStartOf(server.Writer)
		gone := outage(Restart, server.Writer, evidence.Between(before.End, before.End.Add(hush.Length)))
		gone.before, gone.Gone, gone.Failing, gone.Noticed = before, true, true, hush.Noticed
		if before.Settled || started.After(before.End) || s.stopBefore(gone, evidence.Later(before.End.Add(-ShutDown), started)) != nil {
			continue
		}
		if s.Servers.AllLack(gone.Period) && hush.IsProven {
			gone.Blackout = hush.Length
		}
		gone.Servers = gone.Servers.With(server.Writer)
		if hush.IsProven {
			gone.say([]evidence.Line{before.Last}, "The server on %s has logged no request for %s since this one.", server.Label(), evidence.Seconds(hush.Length))
		} else {
			gone.say([]evidence.Line{before.Last}, "Nothing has come from %s for %s. The node or its collector is down, or cut off.", server.Label(), evidence.Seconds(hush.Length))
		}
		found = append(found, gone)
	}
	return found
}

func (s *scene) lastStartOf(w *evidence.Writer) (at time.Time) {
	for _, start := range s.signs(evidence.ServerStarted) {
		if start.writer == w {
			at = start.Start
		}
	}
	return at
}
