// Package audit parses the events of kube-apiserver's audit log (audit.k8s.io/v1).
// It never reads requestObject or responseObject, which can hold secrets.
package audit

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	latencyPrefix = "apiserver.latency.k8s.io/"
	// maxLatencies bounds the annotations that are kept. The server writes about ten.
	maxLatencies = 32
)

// Event is one stage of one request.
type Event struct {
	ID, Stage string
	// Verb is the authorizer's: get, list, watch, create, update and so on, or a lower-case method.
	Verb        string
	Path, Query string
	Target      apipath.Target
	// ObjectName is set for a create too, whose path has none.
	ObjectName              string
	User, UserAgent, Client string

	Status  int
	Message string
	// Received is when the request came, and At when it reached this stage.
	Received, At time.Time

	// Latencies are the server's own totals, by the annotation's last word.
	Latencies []Latency
	// FailedOpen is a webhook that failed, and was passed over.
	FailedOpen string
}

// Latency is the time that a request spent on one thing in all.
type Latency struct {
	Name  string
	Total time.Duration
}

// Starts reports whether text opens as an event or a list of events does. It may be cut short.
func Starts(text string) bool {
	if len(text) < len(`{"a"`) || text[0] != '{' && text[0] != '[' || strings.HasPrefix(text, `{"ts":`) {
		return false
	}
	if strings.HasPrefix(text, `{"kind":"Event","apiVersion":"audit.k8s.io/`) || strings.HasPrefix(text, `{"kind":"EventList","apiVersion":"audit.k8s.io/`) {
		return true
	}
	if strings.Contains(text, `"auditID"`) {
		return isEvent(gjson.Parse(text)) || isEvent(itemsOf(text).Get("0"))
	}
	return strings.Contains(text, `"protoPayload"`) && gjson.Get(text, "protoPayload.serviceName").Str == googleService
}

func isEvent(object gjson.Result) bool {
	return object.Get("auditID").Exists() && object.Get("stage").Exists()
}

func itemsOf(text string) gjson.Result {
	if text[0] == '[' {
		return gjson.Parse(text)
	}
	return gjson.Get(text, "items")
}

// Split returns each event of an EventList or an array, or else nil. text has passed Starts.
func Split(text string) (events []string) {
	if strings.HasPrefix(text, `{"kind":"Event",`) || !isValid(text) {
		return nil
	}
	itemsOf(text).ForEach(func(_, item gjson.Result) bool {
		events = append(events, item.Raw)
		return true
	})
	return events
}

// isValid tries the fast test first, which refuses text with very many brackets.
func isValid(text string) bool {
	return klog.ValidJSON(text) || json.Valid([]byte(text))
}

// Parse reads one event. It reports false if that is not valid JSON, or lacks its id or a time.
func Parse(text string) (*Event, bool) {
	if !isValid(text) {
		return nil, false
	}
	e := new(Event)
	object, fromGoogle := gjson.Parse(text), false
	object.ForEach(func(key, value gjson.Result) bool {
		fromGoogle = fromGoogle || key.Str == "protoPayload"
		e.read(key.Str, value)
		return true
	})
	if fromGoogle {
		e.readGoogle(object)
	}
	e.Target, _ = apipath.ParseURL(e.Path)
	return e, e.ID != "" && !e.Received.IsZero() && !e.At.IsZero()
}

func (e *Event) read(key string, value gjson.Result) {
	switch key {
	case "auditID":
		e.ID = value.Str
	case "stage":
		e.Stage = value.Str
	case "requestURI":
		e.Path, e.Query = apipath.SplitURI(value.Str)
	case "verb":
		e.Verb = value.Str
	case "user":
		e.User = value.Get("username").Str
	case "sourceIPs":
		e.Client = value.Get("0").Str
	case "userAgent":
		e.UserAgent = value.Str
	case "objectRef":
		e.ObjectName = value.Get("name").Str
	case "responseStatus":
		e.Status, e.Message = int(value.Get("code").Int()), value.Get("message").Str
	case "requestReceivedTimestamp":
		e.Received = timeOf(value)
	case "stageTimestamp":
		e.At = timeOf(value)
	case "annotations":
		value.ForEach(e.readAnnotation)
	}
}

func (e *Event) readAnnotation(key, value gjson.Result) bool {
	if strings.HasPrefix(key.Str, "failed-open.") {
		e.FailedOpen = value.Str
	}
	name, isLatency := strings.CutPrefix(key.Str, latencyPrefix)
	if !isLatency || len(e.Latencies) == maxLatencies {
		return true
	}
	if total, err := time.ParseDuration(value.Str); err == nil {
		e.Latencies = append(e.Latencies, Latency{name, total})
	}
	return true
}

func timeOf(value gjson.Result) time.Time {
	t, _ := klog.ParseTimestamp(value.Str) // zero stands for none
	return t.UTC()
}

// IsLast reports whether the request ended with this stage. Only one of these two is ever written for it.
func (e *Event) IsLast() bool {
	return e.Stage == "ResponseComplete" || e.Stage == "Panic"
}

// Duration goes by the timestamps, since the annotations can be missing or negative.
func (e *Event) Duration() time.Duration {
	return max(e.At.Sub(e.Received), 0)
}

// Failed reports whether the server turned the request away, or could not serve it.
func (e *Event) Failed() bool {
	return e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError
}
