package health

import (
	"math"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

const (
	// plotWidth is the parts of a plot.
	plotWidth = 30
	// maxBuckets bounds a timeline. Past it each bucket takes twice the time.
	maxBuckets = 8 * plotWidth
)

// timeline counts events by their time, in any order, and in little room however long that is.
type timeline struct {
	// buckets are keyed by Unix seconds, less their last shift bits.
	buckets map[int64]int
	shift   int
}

func (t *timeline) add(at time.Time) {
	if t.buckets == nil {
		t.buckets = map[int64]int{}
	}
	t.buckets[at.Unix()>>t.shift]++
	for len(t.buckets) > maxBuckets {
		coarser := map[int64]int{}
		for key, n := range t.buckets {
			coarser[key>>1] += n
		}
		t.buckets, t.shift = coarser, t.shift+1
	}
}

func (t *timeline) plot(whole evidence.Period) []int {
	plot := make([]int, plotWidth)
	for key, n := range t.buckets {
		share := time.Unix(key<<t.shift, 0).Sub(whole.Start).Seconds() / max(whole.Duration().Seconds(), 1)
		plot[min(max(int(share*plotWidth), 0), plotWidth-1)] += n
	}
	return plot
}

// lengths counts requests by their length, in steps of a fifth from 100 µs to over a minute.
type lengths struct {
	counts [80]int
	total  int
}

const shortest, stepsToDouble = 100 * time.Microsecond, 4

func (l *lengths) add(d time.Duration) {
	step := int(stepsToDouble * math.Log2(float64(max(d, shortest))/float64(shortest)))
	l.counts[min(step, len(l.counts)-1)]++
	l.total++
}

func (l *lengths) quantile(share float64) time.Duration {
	step := 0
	for counted := l.counts[0]; float64(counted) < share*float64(l.total); counted += l.counts[step] {
		step++
	}
	return time.Duration(float64(shortest) * math.Exp2((float64(step)+0.5)/stepsToDouble))
}
