package deliver

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
)

const address = "http://backend.test:4318"

var (
	onlyLogs   = Payload{Logs: []byte("logs")}
	errRefused = errors.New("connection refused")
)

type answer func(*http.Request) (*http.Response, error)

func respond(status int, body string, header ...string) answer {
	return func(*http.Request) (*http.Response, error) {
		w := httptest.NewRecorder()
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, err := w.WriteString(body)
		return w.Result(), err
	}
}

func refuse(*http.Request) (*http.Response, error) { return nil, errRefused }

// backend stands in for the network. It gives its answers in turn, and then repeats the last.
type backend struct {
	answers  []answer
	requests []*http.Request
	bodies   []string
	// took is how long Send ran, on synctest's clock.
	took time.Duration
}

func (b *backend) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	next := b.answers[min(len(b.requests), len(b.answers)-1)]
	b.requests = append(b.requests, r)
	b.bodies = append(b.bodies, string(body))
	return next(r)
}

func (b *backend) connect(t *testing.T, address string) Destination {
	destination, err := NewEndpoint(address, http.Header{"X-Scope": {"prod"}})
	require.NoError(t, err)
	destination.(*endpoint).client.Transport = b
	return destination
}

func send(t *testing.T, address string, p Payload, answers ...answer) (b *backend, err error) {
	b = &backend{answers: answers}
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err = b.connect(t, address).Send(t.Context(), p)
		b.took = time.Since(start)
	})
	return b, err
}

func oneOfEach() (plog.Logs, ptrace.Traces) {
	logs, traces := plog.NewLogs(), ptrace.NewTraces()
	logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty().Body().SetStr("a record")
	traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty().SetName("a span")
	return logs, traces
}

func TestAddressChoosesTheSignals(t *testing.T) {
	holds := map[string]string{"logs": "a record", "traces": "a span"}
	for path, want := range map[string][]string{
		"":           {"/v1/traces", "/v1/logs"},
		"/otlp/":     {"/otlp/v1/traces", "/otlp/v1/logs"},
		"/v1/logs":   {"/v1/logs"},
		"/v1/traces": {"/v1/traces"},
	} {
		b := backend{answers: []answer{respond(200, "")}}
		destination := b.connect(t, address+path)
		p, err := destination.Encode(oneOfEach())
		require.NoError(t, err)
		require.NoError(t, destination.Send(t.Context(), p))

		var got []string
		for i, r := range b.requests {
			got = append(got, r.URL.Path)
			_, signal, _ := strings.Cut(r.URL.Path, "/v1/")
			assert.Contains(t, b.bodies[i], holds[signal])
			assert.Equal(t, http.MethodPost, r.Method)
			assert.Equal(t, http.Header{"Content-Type": {"application/x-protobuf"}, "X-Scope": {"prod"}}, r.Header)
		}
		assert.Equal(t, want, got)
	}
}

func TestAddressMustBeAnHTTPURL(t *testing.T) {
	for _, bad := range []string{"", "localhost:4318", "grpc://backend.test", "http://", "http://a b"} {
		_, err := NewEndpoint(bad, nil)
		require.ErrorContains(t, err, "must be an OTLP/HTTP URL", bad)
	}
}

func TestBusyBackendIsTriedAgain(t *testing.T) {
	for _, status := range []int{429, 502, 503, 504} {
		b, err := send(t, address, onlyLogs, respond(status, ""), respond(200, ""))
		require.NoError(t, err, status)
		assert.Equal(t, []string{"logs", "logs"}, b.bodies, status)
	}
}

func TestRefusalAndRedirectAreFinal(t *testing.T) {
	for _, status := range []int{400, 401, 404, 500, 301, 302, 303, 307, 308} {
		b, err := send(t, address, onlyLogs, respond(status, "", "Location", "/login"), respond(200, ""))
		require.ErrorContains(t, err, "send to "+address+"/v1/logs: "+strconv.Itoa(status))
		assert.Len(t, b.requests, 1, status)
	}
}

func TestRetryAfterSetsTheWait(t *testing.T) {
	b, err := send(t, address, onlyLogs, respond(429, "", "Retry-After", "7"), respond(200, ""))
	require.NoError(t, err)
	assert.Equal(t, 7*time.Second, b.took)

	for _, unusable := range []string{"0", "-1", "soon"} {
		b, err = send(t, address, onlyLogs, respond(429, "", "Retry-After", unusable), respond(200, ""))
		require.NoError(t, err)
		assert.Positive(t, b.took, unusable)
	}
}

func TestRetriesEndAfter30Seconds(t *testing.T) {
	b, err := send(t, address, onlyLogs, respond(503, "busy", "Retry-After", "1"))
	require.EqualError(t, err, "send to "+address+`/v1/logs: 503 Service Unavailable: "busy"`)
	assert.Equal(t, 30*time.Second, b.took)

	b, err = send(t, address, onlyLogs, respond(503, "", "Retry-After", "31"))
	require.ErrorContains(t, err, "503")
	assert.Zero(t, b.took)
}

func TestRequestEndsAfter30Seconds(t *testing.T) {
	b, err := send(t, address, onlyLogs, func(r *http.Request) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	})
	require.Error(t, err)
	assert.Equal(t, 30*time.Second, b.took)
}

func TestFailedConnectionIsTriedAgainOnlyAfterAnAnswer(t *testing.T) {
	b, err := send(t, address, onlyLogs, refuse, respond(200, ""))
	require.ErrorIs(t, err, errRefused)
	assert.Len(t, b.requests, 1)

	b, err = send(t, address, Payload{Logs: []byte("logs"), Traces: []byte("spans")}, respond(200, ""), refuse, respond(200, ""))
	require.NoError(t, err)
	assert.Equal(t, []string{"spans", "logs", "logs"}, b.bodies)
}

func TestRetriesEndWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		b := backend{answers: []answer{respond(503, "", "Retry-After", "5")}}
		require.Error(t, b.connect(t, address).Send(ctx, onlyLogs))
		assert.Len(t, b.requests, 1)
	})
}

func partialLogs(t *testing.T, rejected int64, reason string) string {
	response := plogotlp.NewExportResponse()
	response.PartialSuccess().SetRejectedLogRecords(rejected)
	response.PartialSuccess().SetErrorMessage(reason)
	body, err := response.MarshalProto()
	require.NoError(t, err)
	return string(body)
}

func TestPartialSuccessIsAnError(t *testing.T) {
	b, err := send(t, address, onlyLogs, respond(200, partialLogs(t, 2, "too old")))
	require.EqualError(t, err, address+`/v1/logs rejected 2 items: "too old"`)
	assert.Len(t, b.requests, 1)

	response := ptraceotlp.NewExportResponse()
	response.PartialSuccess().SetRejectedSpans(3)
	response.PartialSuccess().SetErrorMessage("too long")
	body, err := response.MarshalProto()
	require.NoError(t, err)
	_, err = send(t, address, Payload{Traces: []byte("spans")}, respond(200, string(body)))
	require.EqualError(t, err, address+`/v1/traces rejected 3 items: "too long"`)

	for _, harmless := range []string{partialLogs(t, 0, "a warning"), "{}"} {
		_, err = send(t, address, onlyLogs, respond(200, harmless))
		require.NoError(t, err)
	}
}

func TestOnly64KiBOfAnAnswerAreRead(t *testing.T) {
	body := strings.NewReader(strings.Repeat("x", 100<<10))
	_, err := send(t, address, onlyLogs, func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(body)}, nil
	})
	require.ErrorContains(t, err, `"`+strings.Repeat("x", 300)+`"`)
	assert.Equal(t, 36<<10, body.Len())
}

func TestErrorsSayWhatIsWrong(t *testing.T) {
	check := func(address string, a answer, want string) {
		_, err := send(t, address, onlyLogs, a)
		require.ErrorContains(t, err, want)
	}
	check(address, respond(200, "<html>", "Content-Type", "text/html; charset=utf-8"), "the answer is a web page")
	check(address, respond(404, ""), "end the URL in /v1/traces or /v1/logs")
	check("http://backend.test:4317", refuse, "connection refused (4317 is the usual port of OTLP/gRPC")
	check("http://me:secret@backend.test", refuse, "send to http://me:xxxxx@backend.test/v1/logs: connection refused")
}
