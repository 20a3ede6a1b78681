package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	day = 24 * time.Hour
	// closeInTime is how far apart two starts can lie to be at one time of day, or of one episode.
	closeInTime = 30 * time.Minute
	// maxStarts bounds the times that are kept of one cause, and maxCauses the causes.
	maxStarts, maxCauses = 1000, 1000
)

// Recurrence is a cause that keeps coming back.
type Recurrence struct {
	Says    string `json:"says"`
	Cause   string `json:"cause"`
	Reason  string `json:"reason"`
	Count   int    `json:"count"`
	Pattern string `json:"pattern" jsonschema:"Such as: on 2 days at about 02:00 UTC. Empty if the times show none."`

	key string
}

type recurrence struct {
	cause *explain.Cause
	// label is that of the first, and isAlike says that all have it.
	label       string
	isAlike     bool
	count, lost int
	starts      []time.Time
}

// recurrences gathers the incidents of each cause.
type recurrences map[string]*recurrence

// recurrenceKey joins the members of etcd, which take turns at showing one slow disk, and nothing else with other culprits.
func recurrenceKey(i *explain.Incident) string {
	if i.Cause.Name == "storage" {
		return i.Cause.Words
	}
	return i.Label()
}

func (all recurrences) add(i *explain.Incident) {
	key := recurrenceKey(i)
	if i.Cause.Name == evidence.Unknown || all[key] == nil && len(all) == maxCauses { // two of no known cause need not be one problem
		return
	}
	if all[key] == nil {
		all[key] = &recurrence{cause: i.Cause, label: i.Label(), isAlike: true}
	}
	r := all[key]
	r.count, r.lost, r.isAlike = r.count+1, r.lost+len(i.Lost()), r.isAlike && r.label == i.Label()
	if len(r.starts) < maxStarts {
		r.starts = append(r.starts, i.Start)
	}
}

// list has those that came three times, or twice at one time of day, the most frequent first.
func (all recurrences) list() []Recurrence {
	found := []Recurrence{}
	for key, r := range all {
		pattern := patternOf(r.starts)
		if r.count < 3 && pattern == "" {
			continue
		}
		if !r.isAlike {
			r.label = r.cause.Words
		}
		says := fmt.Sprintf("%s, %d times%s, and cost %s.", r.label, r.count, afterComma(pattern), plaintext.Count(r.lost, "lease"))
		found = append(found, Recurrence{says, r.cause.Name, r.cause.Reason, r.count, pattern, key})
	}
	slices.SortFunc(found, func(a, b Recurrence) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Says, b.Says)) })
	return found
}

func afterComma(text string) string {
	if text == "" {
		return ""
	}
	return ", " + text
}

// patternOf returns "" for times that show none.
func patternOf(starts []time.Time) string {
	slices.SortFunc(starts, time.Time.Compare)
	var episodes []time.Time
	for n, start := range starts {
		if n == 0 || start.Sub(starts[n-1]) > closeInTime {
			episodes = append(episodes, start)
		}
	}
	if at, days := usualHour(episodes); days >= 2 && 3*days >= 2*len(episodes) {
		return fmt.Sprintf("on %d days at about %s UTC", days, at.UTC().Round(10*time.Minute).Format("15:04"))
	}
	return cmp.Or(rhythmOf(episodes), rhythmOf(starts))
}

// usualHour returns the start that most others share their time of day with, and how many those are.
func usualHour(episodes []time.Time) (usual time.Time, most int) {
	for _, one := range episodes {
		alike := 0
		for _, other := range episodes {
			if apart := other.Sub(one); (apart - apart.Round(day)).Abs() <= closeInTime {
				alike++
			}
		}
		if alike > most {
			usual, most = one, alike
		}
	}
	return usual, most
}

func rhythmOf(starts []time.Time) string {
	const enough, jitter = 4, 0.1
	if len(starts) < enough {
		return ""
	}
	mean := starts[len(starts)-1].Sub(starts[0]) / time.Duration(len(starts)-1)
	for n := range starts[1:] {
		if math.Abs(starts[n+1].Sub(starts[n]).Seconds()/mean.Seconds()-1) > jitter {
			return ""
		}
	}
	if mean < 2*time.Minute {
		return fmt.Sprintf("about every %.0f s", mean.Seconds())
	}
	return fmt.Sprintf("about every %.0f minutes", mean.Minutes())
}
