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
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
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
	if p.Traces != nil {
		body, err := e.post(ctx, e.traces, p.Traces)
		if err != nil {
			return err
		}
		if answer := ptraceotlp.NewExportResponse(); answer.UnmarshalProto(body) == nil && answer.PartialSuccess().RejectedSpans() > 0 {
			return rejected(e.traces, answer.PartialSuccess().RejectedSpans(), answer.PartialSuccess().ErrorMessage())
		}
	}
	if p.Logs != nil {
		body, err := e.post(ctx, e.logs, p.Logs)
		if err != nil {
			return err
		}
		if answer := plogotlp.NewExportResponse(); answer.UnmarshalProto(body) == nil && answer.PartialSuccess().RejectedLogRecords() > 0 {
			return rejected(e.logs, answer.PartialSuccess().RejectedLogRecords(), answer.PartialSuccess().ErrorMessage())
		}
	}
	return nil
}

func rejected(target *url.URL, count int64, reason string) error {
	return fmt.Errorf("%s rejected %d items: %q", target.Redacted(), count, reason)
}

func (e *endpoint) post(ctx context.Context, target *url.URL, payload []byte) ([]byte, error) {
	var cause error // backoff replaces an error that carries a delay
	body, err := backoff.Retry(ctx, func() ([]byte, error) {
		answer, body, err := e.try(ctx, target, payload)
		if cause = err; err != nil {
			if !e.answered {
				return nil, backoff.Permanent(err)
			}
			return nil, err
		}
		e.answered = true
		if answer.StatusCode/100 == 2 && !strings.HasPrefix(answer.Header.Get("Content-Type"), "text/html") {
			return body, nil
		}
		cause = refusal(answer, body)
		switch answer.StatusCode {
		case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			if seconds, err := strconv.Atoi(answer.Header.Get("Retry-After")); err == nil && seconds > 0 {
				return nil, backoff.RetryAfter(seconds)
			}
			return nil, cause
		default:
			return nil, backoff.Permanent(cause)
		}
	}, backoff.WithMaxElapsedTime(retryFor))
	if err != nil {
		return nil, fmt.Errorf("send to %s: %w", target.Redacted(), cause)
	}
	return body, nil
}

// reply is the part of a response that outlives its body.
type reply struct {
	StatusCode int
	Status     string
	Header     http.Header
}

func (e *endpoint) try(ctx context.Context, target *url.URL, payload []byte) (reply, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(payload))
	if err != nil {
		return reply{}, nil, err
	}
	maps.Copy(request.Header, e.header)
	request.Header.Set("Content-Type", protobuf)
	response, err := e.client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		if err = urlErr.Err; target.Port() == "4317" {
			err = fmt.Errorf("%w (4317 is the usual port of OTLP/gRPC; this command speaks OTLP/HTTP, usually on 4318)", err)
		}
	}
	if err != nil {
		return reply{}, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	return reply{response.StatusCode, response.Status, response.Header}, body, err
}

func refusal(answer reply, body []byte) error {
	const shown = 300
	switch {
	case answer.StatusCode/100 == 2:
		return errors.New("the answer is a web page, so this is not an OTLP endpoint")
	case answer.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%s; for a back end that takes one signal, end the URL in %s or %s", answer.Status, tracesPath, logsPath)
	default:
		return fmt.Errorf("%s: %q", answer.Status, body[:min(len(body), shown)])
	}
}

func (e *endpoint) Close() error {
	e.client.CloseIdleConnections()
	return nil
}

func (e *endpoint) String() string {
	return e.base.Redacted()
}
