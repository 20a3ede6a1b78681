package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// withQueue turns on the queue of a shipped configuration.
const withQueue = "QUEUE_SIZE=200"

// flakyBackend answers 503 while it is down.
func flakyBackend(t *testing.T) (backend *logtest.Backend, down *atomic.Bool) {
	t.Helper()
	down = new(atomic.Bool)
	return logtest.NewBackend(t, func(w http.ResponseWriter, _ *http.Request) bool {
		time.Sleep(20 * time.Millisecond)
		refused := down.Load()
		if refused {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return refused
	}), down
}

func TestSeededKillsRotationsAndOutages(t *testing.T) {
	log := logtest.CRI(200)(logtest.Capture(t, "1.34.3-v2"))
	want := &logtest.Decode(log).Output
	for seed, queue := range []string{"QUEUE_SIZE=0", withQueue, "QUEUE_SIZE=0", withQueue} {
		t.Run(fmt.Sprintf("seed=%d,%s", seed, queue), func(t *testing.T) {
			t.Parallel()
			backend, down := flakyBackend(t)
			live := filepath.Join(t.TempDir(), "0.log")
			n := process.NewNode(t, "tempo-loki.yaml", live+"*", "TEMPO_URL="+backend.URL, "LOKI_URL="+backend.URL, queue)
			// On a busy machine, this test's own pauses must not pass for the end of a block.
			n.Configs = append(n.Configs, "yaml:receivers::kube_apiserver_log::force_flush_period: 10m")
			collector := n.Start(t)

			random := rand.New(rand.NewPCG(uint64(seed), 4))
			faults, rotated := map[string]int{}, ""
			for rest := log; rest != ""; {
				size := min(len(rest), 100+random.IntN(8000))
				logtest.Append(t, live, rest[:size])
				rest = rest[size:]
				time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
				switch random.IntN(12) {
				case 0, 1:
					faults["kills"]++
					collector.Kill()
					collector = n.Start(t)
				case 2:
					faults["restarts"]++
					collector.Stop()
					collector = n.Start(t)
				case 3:
					faults["outages"]++
					down.Store(true)
				case 4, 5:
					down.Store(false)
				case 6:
					faults["rotations"]++
					if rotated != "" {
						logtest.Compress(t, rotated)
					}
					rotated = fmt.Sprintf("%s.20261225-%06d", live, len(log)-len(rest))
					require.NoError(t, os.Rename(live, rotated))
				}
			}
			down.Store(false)

			lost, repeated := awaitAll(want, backend.Output)
			assert.Empty(t, lost)
			t.Logf("%v: %d lost and %d repeated of %d", faults, len(lost), repeated, len(want.Records)+len(want.Spans))
		})
	}
}

// awaitAll compares until nothing is missing, or nothing more has come for two minutes.
func awaitAll(want *logtest.Output, got func() *logtest.Output) (lost []string, repeated int) {
	for missing, since := -1, time.Now(); missing != 0 && time.Since(since) < 2*time.Minute; time.Sleep(500 * time.Millisecond) {
		if lost, repeated = logtest.Compare(want, got()); len(lost) != missing {
			missing, since = len(lost), time.Now()
		}
	}
	return lost, repeated
}

func TestBlockedCollectorStopsReadingAndShutsDown(t *testing.T) {
	backend, down := flakyBackend(t)
	down.Store(true)
	live := filepath.Join(t.TempDir(), "0.log")
	for corpus, i := logtest.PlainCorpus(t), 0; i < 100; i++ {
		logtest.Append(t, live, corpus)
	}
	n := process.NewNode(t, "jaeger.yaml", live, "JAEGER_URL="+backend.URL)
	collector := n.Start(t)
	collector.AwaitLog("they wait until it takes them")
	time.Sleep(3 * time.Second)
	assert.Less(t, process.Metric(process.Get(t, n.OwnMetrics), "otelcol_kube_apiserver_log_records"), 10_000.0)
	collector.Stop()

	down.Store(false)
	n.Start(t)
	process.Await(t, "every span", func() bool {
		time.Sleep(time.Second)
		return len(backend.Output().Items("root")) >= 100*236
	})
}
