package deliver

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const protobufType, jsonType = "application/x-protobuf", "application/json"

type format struct {
	contentType string
	logs        plog.Marshaler
	traces      ptrace.Marshaler
}

var formats = map[string]format{
	protocolProtobuf: {protobufType, &plog.ProtoMarshaler{}, &ptrace.ProtoMarshaler{}},
	protocolJSON:     {jsonType, &plog.JSONMarshaler{}, &ptrace.JSONMarshaler{}},
}

// exporter sends one signal to one URL.
type exporter struct {
	target  *url.URL
	client  *http.Client
	header  http.Header
	format  format
	gzip    bool
	secrets *strings.Replacer
	warn    func(string)

	// answered is set once the server has spoken. Until then a failed connection is more likely a wrong address than an outage.
	answered bool
	warned   bool
	rejected int
	reason   string // the first that was given for a rejection
}

func newExporter(target *url.URL, s Settings, o Options) (*exporter, error) {
	client, err := newClient(target, s)
	if err != nil {
		return nil, err
	}
	x := &exporter{
		target: target, client: client, header: http.Header{"User-Agent": {o.UserAgent}},
		format: formats[s.Protocol], gzip: s.Compression == compressionGzip,
		secrets: secretHider(target, s.Header), warn: o.Warn,
	}
	maps.Copy(x.header, s.Header)
	x.header.Set("Content-Type", x.format.contentType)
	if x.gzip {
		x.header.Set("Content-Encoding", "gzip")
	}
	return x, nil
}

// compress takes a marshaler's results.
func (x *exporter) compress(body []byte, err error) ([]byte, error) {
	if err != nil || !x.gzip {
		return body, err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(body)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func (x *exporter) export(ctx context.Context, payload []byte) error {
	r, err := x.postWithRetries(ctx, payload)
	if err != nil {
		return fmt.Errorf("send to %s: %w", shownURL(x.target), err)
	}
	// A partial success is not sent again, and is no reason to hold back the rest of the log.
	rejected, message := r.partialSuccess()
	switch {
	case rejected > 0:
		x.rejected += int(rejected)
		x.reason = cmp.Or(x.reason, message)
	case message != "" && !x.warned:
		x.warned = true
		x.warn(fmt.Sprintf("%s took the data, and said %s", shownURL(x.target), quote(message, x.secrets)))
	}
	return nil
}

func (x *exporter) post(ctx context.Context, payload []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, x.target.String(), bytes.NewReader(payload))
	if err != nil {
		return reply{}, x.explain(err)
	}
	request.Header = x.header.Clone()
	request.Host = cmp.Or(x.header.Get("Host"), request.Host)
	response, err := x.client.Do(request)
	if err != nil {
		return reply{}, x.explain(err)
	}
	defer response.Body.Close()
	r, err := readReply(response)
	if err != nil {
		return reply{}, err
	}
	x.answered = true
	return r, r.refusal(x.secrets)
}

// explain adds the likely remedy to a failed request's error.
func (x *exporter) explain(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL's query can hold a credential
	}
	switch {
	case isUnknownAuthority(err):
		return fmt.Errorf("%w (name a private CA with --cacert)", err)
	case isTLSAlert(err):
		return fmt.Errorf("%w (a server that wants a client certificate needs --cert and --key)", err)
	case errors.Is(err, context.DeadlineExceeded) && x.client.Timeout > 0:
		return fmt.Errorf("%w (--timeout is %v)", err, x.client.Timeout)
	case x.target.Port() == "4317":
		return fmt.Errorf("%w (4317 is the usual port of OTLP/gRPC; this command speaks OTLP/HTTP, usually on 4318)", err)
	default:
		return err
	}
}

func (x *exporter) close() error {
	x.client.CloseIdleConnections()
	if x.rejected == 0 {
		return nil
	}
	return fmt.Errorf("%s rejected %s: %s", shownURL(x.target), plaintext.Count(x.rejected, "item"), quote(x.reason, x.secrets))
}
