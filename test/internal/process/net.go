package process

import (
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is far more than anything should take, so that a slow machine fails no test.
const patience = 2 * time.Minute

// Await returns once done does.
func Await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(tb, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

var givenPorts sync.Map

// FreePort returns a port of 127.0.0.1 that nothing listens on, and that no other call has returned.
// It lies below those that Linux hands out, which any new connection could take before its server starts.
func FreePort(tb testing.TB) string {
	tb.Helper()
	const lowest, firstEphemeral, tries = 20_000, 32_768, 100
	for range tries {
		port := strconv.Itoa(lowest + rand.IntN(firstEphemeral-lowest))
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:"+port)
		if err == nil {
			require.NoError(tb, listener.Close())
			return port
		}
	}
	require.FailNow(tb, "found no free port on 127.0.0.1")
	return ""
}

// Get returns the body of a successful answer, or "".
func Get(tb testing.TB, url string) string {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), http.MethodGet, url, http.NoBody)
	require.NoError(tb, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

// Metric sums the series of a counter in Prometheus text.
func Metric(text, name string) (sum float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+name+`(?:_total)?(?:\{.*\})? (\S+)`).FindAllStringSubmatch(text, -1) {
		value, _ := strconv.ParseFloat(match[1], 64) // what is no number adds nothing
		sum += value
	}
	return sum
}
