package deliver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

const (
	logsPath, tracesPath = "/v1/logs", "/v1/traces"
	protobuf             = "application/x-protobuf"

	requestTimeout = 30 * time.Second
	// retryFor bounds the retries of one request.
	retryFor    = 30 * time.Second
	maxResponse = 64 << 10
)

// endpoint sends OTLP over HTTP.
type endpoint struct {
	base         *url.URL
	logs, traces *url.URL // nil for a signal that is not sent
	header       http.Header
	client       *http.Client
	// answered is set once the server has spoken. Until then a failed connection is a wrong address, not an outage.
	answered bool
}

// NewEndpoint sends both signals below a base URL, or one signal to a URL that ends in its own path.
func NewEndpoint(address string, header http.Header) (Destination, error) {
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, fmt.Errorf("must be an OTLP/HTTP URL such as http://localhost:4318, got %q", address)
	}
	e := &endpoint{base: base, header: header, client: &http.Client{
		Timeout: requestTimeout,
		// Following a redirect can turn the POST into a GET, whose 200 would pass for delivery.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	switch {
	case strings.HasSuffix(base.Path, logsPath):
		e.logs = base
	case strings.HasSuffix(base.Path, tracesPath):
		e.traces = base
	default:
		e.logs, e.traces = base.JoinPath(logsPath), base.JoinPath(tracesPath)
	}
	return e, nil
}

func (e *endpoint) Encode(logs plog.Logs, traces ptrace.Traces) (Payload, error) {
	switch {
	case e.logs == nil:
		return encode(logs, nil, traces, &ptrace.ProtoMarshaler{})
	case e.traces == nil:
		return encode(logs, &plog.ProtoMarshaler{}, traces, nil)
	default:
		return encode(logs, &plog.ProtoMarshaler{}, traces, &ptrace.ProtoMarshaler{})
	}
}

func (e *endpoint) Send(ctx context.Context, p Payload) error {
	if err := e.export(ctx, e.traces, p.Traces); err != nil {
		return err
	}
	return e.export(ctx, e.logs, p.Logs)
}

func (e *endpoint) export(ctx context.Context, target *url.URL, payload []byte) error {
	if payload == nil {
		return nil
	}
	var last reply
	var cause error // backoff replaces an error that carries a delay
	_, err := backoff.Retry(ctx, func() (any, error) {
		last, cause = e.post(ctx, target, payload)
		return nil, e.retryOrStop(last, cause)
	}, backoff.WithMaxElapsedTime(retryFor))
	if err != nil {
		return fmt.Errorf("send to %s: %w", target.Redacted(), cause)
	}
	// OTLP's answers for logs and for spans have the same fields under the same numbers.
	answer := plogotlp.NewExportResponse()
	err = answer.UnmarshalProto(last.body)
	if partial := answer.PartialSuccess(); err == nil && partial.RejectedLogRecords() > 0 {
		return fmt.Errorf("%s rejected %d items: %q", target.Redacted(), partial.RejectedLogRecords(), partial.ErrorMessage())
	}
	return nil
}

// retryOrStop tells backoff what to do about err.
func (e *endpoint) retryOrStop(r reply, err error) error {
	switch r.status {
	case 0:
		if e.answered {
			return err
		}
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		if r.retryAfter > 0 {
			return backoff.RetryAfter(r.retryAfter)
		}
		return err
	}
	return backoff.Permanent(err) // nil stays nil
}

// reply is zero if the connection failed.
type reply struct {
	status     int
	retryAfter int // in seconds
	body       []byte
}

func (e *endpoint) post(ctx context.Context, target *url.URL, payload []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(payload))
	if err != nil {
		return reply{}, err
	}
	maps.Copy(request.Header, e.header)
	request.Header.Set("Content-Type", protobuf)
	response, err := e.client.Do(request)
	if err != nil {
		err = errors.Unwrap(err) // a url.Error, which would repeat the address
		if target.Port() == "4317" {
			err = fmt.Errorf("%w (4317 is the usual port of OTLP/gRPC; this command speaks OTLP/HTTP, usually on 4318)", err)
		}
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if err != nil {
		return reply{}, err
	}
	e.answered = true
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	if err != nil {
		seconds = 0
	}
	return reply{response.StatusCode, seconds, body}, refusal(response, body)
}

// refusal returns nil if the data was taken.
func refusal(response *http.Response, body []byte) error {
	const shown = 300
	switch {
	case response.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%s; for a back end that takes one signal, end the URL in %s or %s", response.Status, tracesPath, logsPath)
	case response.StatusCode/100 != 2:
		return fmt.Errorf("%s: %q", response.Status, body[:min(len(body), shown)])
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return errors.New("the answer is a web page, so this is not an OTLP endpoint")
	default:
		return nil
	}
}

func (e *endpoint) Close() error {
	e.client.CloseIdleConnections()
	return nil
}

func (e *endpoint) String() string {
	return e.base.Redacted()
}
