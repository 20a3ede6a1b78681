package deliver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	maxResponse = 64 << 10
	maxQuoted   = 300
)

// reply is a server's answer. It is zero if the connection failed.
type reply struct {
	status    int
	header    http.Header
	mediaType string
	body      []byte
}

func readReply(response *http.Response) (reply, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // empty if there is none
	return reply{status: response.StatusCode, header: response.Header, mediaType: mediaType, body: body}, err
}

// isFinal reports whether OTLP forbids sending the request again.
func (r reply) isFinal() bool {
	switch r.status {
	case 0, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return false
	default:
		return true
	}
}

// retryAfter is not positive if the server names no wait that can be used.
func (r reply) retryAfter(now time.Time) time.Duration {
	value := r.header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if serverNow, err := http.ParseTime(r.header.Get("Date")); err == nil {
		now = serverNow // the two clocks may differ
	}
	return until.Sub(now)
}

// refusal returns nil if the data was taken.
func (r reply) refusal(secrets *strings.Replacer) error {
	name := strings.TrimSpace(fmt.Sprintf("%d %s", r.status, http.StatusText(r.status)))
	switch {
	case r.status == http.StatusNotFound:
		return fmt.Errorf("%s; for a back end that takes one signal, end the URL in %s or %s", name, tracesSignal.path(), logsSignal.path())
	case r.status/100 != 2 && len(r.body) == 0:
		return errors.New(name)
	case r.status/100 != 2:
		return fmt.Errorf("%s: %s", name, quote(cmp.Or(r.statusMessage(), string(r.body)), secrets))
	case r.mediaType == "text/html":
		return errors.New("the answer is a web page, so this is not an OTLP endpoint")
	default:
		return nil
	}
}

// statusMessage returns "" unless the body is a google.rpc.Status.
func (r reply) statusMessage() string {
	if r.mediaType == jsonType {
		return gjson.GetBytes(r.body, "message").String()
	}
	var s status.Status
	// Some servers label protobuf as a stream of bytes, or not at all.
	if strings.HasPrefix(r.mediaType, "text/") || proto.Unmarshal(r.body, &s) != nil {
		return ""
	}
	return s.GetMessage()
}

func (r reply) partialSuccess() (rejected int64, message string) {
	if r.mediaType == jsonType {
		partial := gjson.GetBytes(r.body, "partialSuccess")
		return partial.Get("rejectedSpans").Int() + partial.Get("rejectedLogRecords").Int(), partial.Get("errorMessage").String()
	}
	// OTLP's answers for logs and for spans have the same fields under the same numbers.
	answer := plogotlp.NewExportResponse()
	if answer.UnmarshalProto(r.body) != nil {
		return 0, ""
	}
	return answer.PartialSuccess().RejectedLogRecords(), answer.PartialSuccess().ErrorMessage()
}

// quote makes a server's words fit for a message.
func quote(text string, secrets *strings.Replacer) string {
	text = secrets.Replace(strings.TrimSpace(text))
	if len(text) > maxQuoted {
		return fmt.Sprintf("%q (cut at %d bytes)", text[:maxQuoted], maxQuoted)
	}
	return strconv.Quote(text)
}
