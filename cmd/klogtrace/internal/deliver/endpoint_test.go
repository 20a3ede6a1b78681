package deliver

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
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
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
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
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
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
	warnings []string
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

// connectWith takes variables without their common prefix.
func (b *backend) connectWith(address string, flags Settings, env map[string]string) (Destination, error) {
	destinations, err := NewEndpoints([]string{address}, Options{
		Flags: flags, UserAgent: "klogtrace/1",
		Environment: func(name string) string { return env[strings.TrimPrefix(name, variablePrefix)] },
		Warn:        func(warning string) { b.warnings = append(b.warnings, warning) },
	})
	if err != nil {
		return nil, err
	}
	for _, x := range destinations[0].(*endpoint).exporters {
		x.client.Transport = b
	}
	return destinations[0], nil
}

func (b *backend) connect(t *testing.T, address string) Destination {
	destination, err := b.connectWith(address, Settings{Header: http.Header{"X-Scope": {"prod"}}}, nil)
	require.NoError(t, err)
	return destination
}

func send(t *testing.T, address string, p Payload, answers ...answer) (b *backend, err error) {
	b = &backend{answers: answers}
	synctest.Test(t, func(t *testing.T) {
		start, destination := time.Now(), b.connect(t, address)
		err = errors.Join(destination.Send(t.Context(), p), destination.Close())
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
			assert.Equal(t, http.Header{"Content-Type": {"application/x-protobuf"}, "User-Agent": {"klogtrace/1"}, "X-Scope": {"prod"}}, r.Header)
		}
		assert.Equal(t, want, got)
	}
}

func TestAddressMustBeAnHTTPURL(t *testing.T) {
	for _, bad := range []string{"", "localhost:4318", "grpc://backend.test", "http://", "http://a b", "me:secret@backend.test", "http://me:secret/@backend.test", "backend.test?key=secret"} {
		_, err := new(backend).connectWith(bad, Settings{}, nil)
		require.ErrorContains(t, err, "must be an OTLP/HTTP URL", bad)
		assert.NotContains(t, err.Error(), "secret")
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
	check := func(want time.Duration, header ...string) {
		b, err := send(t, address, onlyLogs, respond(429, "", header...), respond(200, ""))
		require.NoError(t, err)
		assert.Equal(t, want, b.took, header)
	}
	check(7*time.Second, "Retry-After", "7")
	check(5*time.Minute, "Retry-After", "300")
	check(45*time.Second, "Retry-After", "Sat, 01 Jan 2000 00:00:45 GMT") // synctest's clock starts at that midnight
	check(time.Minute, "Retry-After", "Tue, 07 Apr 2026 09:41:00 GMT", "Date", "Tue, 07 Apr 2026 09:40:00 GMT")

	for _, unusable := range []string{"0", "-1", "soon", "Fri, 31 Dec 1999 00:00:00 GMT"} {
		b, err := send(t, address, onlyLogs, respond(429, "", "Retry-After", unusable), respond(200, ""))
		require.NoError(t, err)
		assert.Positive(t, b.took, unusable)
	}
}

func TestWaitsOfTwoSecondsAreAnnounced(t *testing.T) {
	b, err := send(t, address, onlyLogs, respond(429, "", "Retry-After", "1"), respond(429, "", "Retry-After", "2"), respond(200, ""))
	require.NoError(t, err)
	assert.Equal(t, []string{address + "/v1/logs: 429 Too Many Requests; trying again in 2s"}, b.warnings)
}

func TestRetriesEndAfterFiveMinutes(t *testing.T) {
	b, err := send(t, address, onlyLogs, respond(503, "busy", "Retry-After", "1"))
	require.EqualError(t, err, "send to "+address+`/v1/logs: 503 Service Unavailable: "busy"; gave up after 301 tries, at the limit of 5m0s`)
	assert.Equal(t, 5*time.Minute, b.took)

	for _, tooLong := range []string{"301", "99999999999999999999"} {
		b, err = send(t, address, onlyLogs, respond(503, "", "Retry-After", tooLong))
		require.Error(t, err)
		assert.Regexp(t, `the server asks for a wait of \w+, and the limit is 5m0s$`, err.Error())
		assert.Zero(t, b.took)
	}
}

func TestRequestEndsAfter30Seconds(t *testing.T) {
	b, err := send(t, address, onlyLogs, func(r *http.Request) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	})
	require.ErrorContains(t, err, "(--timeout is 30s)")
	assert.Equal(t, 90*time.Second, b.took.Truncate(10*time.Second))
}

func TestServerThatNeverAnsweredGetsThreeTries(t *testing.T) {
	_, err := send(t, address, onlyLogs, refuse, refuse, respond(200, ""))
	require.NoError(t, err)

	b, err := send(t, address, onlyLogs, refuse)
	require.ErrorIs(t, err, errRefused)
	require.ErrorContains(t, err, "gave up after 3 tries")
	require.ErrorAs(t, err, new(SendError))
	assert.Len(t, b.requests, 3)

	_, err = send(t, address, onlyLogs, respond(503, ""), refuse, refuse, refuse, refuse, respond(200, ""))
	require.NoError(t, err)
}

func TestRetriesEndWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		b := backend{answers: []answer{respond(503, "", "Retry-After", "5")}}
		require.ErrorIs(t, b.connect(t, address).Send(ctx, onlyLogs), context.DeadlineExceeded)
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

	for _, field := range []string{`"rejectedSpans":"4"`, `"rejectedLogRecords":4`} {
		_, err = send(t, address, onlyLogs, respond(200, `{"partialSuccess":{`+field+`,"errorMessage":"no"}}`, "Content-Type", jsonType))
		require.ErrorContains(t, err, `rejected 4 items: "no"`)
	}

	b, err = send(t, address, onlyLogs, respond(200, "{}"))
	require.NoError(t, err)
	assert.Empty(t, b.warnings)
}

func TestSendingGoesOnAfterAPartialSuccess(t *testing.T) {
	advice := respond(200, partialLogs(t, 0, "use gzip"))
	b := backend{answers: []answer{respond(200, partialLogs(t, 2, "too old")), advice, advice, respond(200, partialLogs(t, 3, "too long"))}}
	destination := b.connect(t, address)
	for range b.answers {
		require.NoError(t, destination.Send(t.Context(), onlyLogs))
	}
	require.EqualError(t, destination.Close(), address+`/v1/logs rejected 5 items: "too old"`)
	assert.Equal(t, []string{address + `/v1/logs took the data, and said "use gzip"`}, b.warnings)
}

func TestStatusIsDecoded(t *testing.T) {
	body, err := proto.Marshal(&status.Status{Code: 3, Message: "bad tenant"})
	require.NoError(t, err)
	for mediaType, body := range map[string]string{
		protobufType:                 string(body),
		"application/octet-stream":   string(body),
		jsonType + "; charset=utf-8": `{"code":3,"message":"bad tenant"}`,
		"text/plain":                 "bad tenant\n",
		"":                           "bad tenant",
	} {
		_, err := send(t, address, onlyLogs, respond(400, body, "Content-Type", mediaType))
		require.EqualError(t, err, "send to "+address+`/v1/logs: 400 Bad Request: "bad tenant"`, mediaType)
	}
}

func TestAnswerThatQuotesACredentialIsCleaned(t *testing.T) {
	b := backend{answers: []answer{respond(401, "Bearer t0ken, t0ken, hunter2, bWU6aHVudGVyMg==, abcd, abc")}}
	header := http.Header{"Authorization": {"Bearer t0ken"}, "X-Four": {"abcd"}, "X-Three": {"abc"}}
	destination, err := b.connectWith("http://me:hunter2@backend.test", Settings{Header: header}, nil)
	require.NoError(t, err)
	require.ErrorContains(t, destination.Send(t.Context(), onlyLogs), `"xxxxx, xxxxx, xxxxx, xxxxx, xxxxx, abc"`)
}

func TestOnly64KiBOfAnAnswerAreRead(t *testing.T) {
	body := strings.NewReader(strings.Repeat("x", 100<<10))
	_, err := send(t, address, onlyLogs, func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(body)}, nil
	})
	require.ErrorContains(t, err, `"`+strings.Repeat("x", 300)+`" (cut at 300 bytes)`)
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
	check("http://secret@backend.test?key=secret", refuse, "send to http://xxxxx@backend.test/v1/logs: connection refused")
}
