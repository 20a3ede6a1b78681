// Package audit parses the events of kube-apiserver's audit log (audit.k8s.io/v1).
// It never reads requestObject or responseObject, which can hold secrets.
package audit

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	latencyPrefix = "apiserver.latency.k8s.io/"
	patchPrefix   = "patch.webhook.admission.k8s.io/"
	// The server writes about usualLatencies annotations for a slow request. maxLatencies bounds those that are kept.
	usualLatencies, maxLatencies = 10, 32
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
	// Impersonated is the user as whom User acted, if any.
	Impersonated string

	Status  int
	Message string
	// Received is when the request came, and At when it reached this stage.
	Received, At time.Time

	// Latencies are the server's own totals, by the annotation's last word.
	Latencies []Latency
	// FailedOpen is a webhook that failed, and was passed over.
	FailedOpen string

	spelling        spelling
	duration        time.Duration
	hasSpan, failed bool
	// hasOther says that it has a member which could hold an object, or quote one.
	hasOther bool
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

func isValid(text string) bool {
	s := scanner{text: text}
	s.skip()
	return s.finish()
}

// ValueLen returns the length of the JSON value that text starts with, or zero if it has none that is whole.
func ValueLen(text string) int {
	s := scanner{text: text}
	s.skip()
	if s.failed {
		return 0
	}
	return s.at
}

// Parse reads one event. It reports false if that is not valid JSON, or lacks its id or a time.
func Parse(text string) (e Event, ok bool) {
	s, fromGoogle := scanner{text: text}, false
	for key, ok := s.firstKey(); ok; key, ok = s.nextKey() {
		fromGoogle = fromGoogle || key == "protoPayload"
		e.read(key, &s)
	}
	if !s.finish() {
		return Event{}, false
	}
	if fromGoogle {
		e.readGoogle(gjson.Parse(text))
	}
	e.interpret()
	return e, e.ID != "" && !e.Received.IsZero() && !e.At.IsZero()
}

func (e *Event) read(key string, value *scanner) {
	switch key {
	case "auditID":
		e.ID = value.str()
	case "stage":
		e.Stage = value.str()
	case "requestURI":
		e.Path, e.Query = apipath.SplitURI(value.str())
	case "verb":
		e.Verb = value.str()
	case "user":
		e.User = member(value, "username")
	case "impersonatedUser":
		e.Impersonated = member(value, "username")
	case "sourceIPs":
		e.Client = firstItem(value)
	case "userAgent":
		e.UserAgent = value.str()
	case "objectRef":
		e.ObjectName = member(value, "name")
	case "responseStatus":
		e.readStatus(value)
	case "requestReceivedTimestamp":
		e.Received = timeOf(value.str())
	case "stageTimestamp":
		e.At = timeOf(value.str())
	case "annotations":
		e.readAnnotations(value)
	case "kind", "apiVersion", "level":
		value.skip()
	default:
		e.hasOther = true
		value.skip()
	}
}

// member reads an object, and returns its string of that name.
func member(s *scanner, name string) (text string) {
	for key, ok := s.firstKey(); ok; key, ok = s.nextKey() {
		if key == name {
			text = s.str()
		} else {
			s.skip()
		}
	}
	return text
}

// firstItem reads an array, and returns the string that it starts with.
func firstItem(s *scanner) string {
	if !s.enter('[', ']') {
		return ""
	}
	text := s.str()
	s.skipItems()
	return text
}

func (e *Event) readStatus(s *scanner) {
	for key, ok := s.firstKey(); ok; key, ok = s.nextKey() {
		switch key {
		case "code":
			e.Status = statusOf(s.raw())
		case "message":
			e.Message = s.str()
		case "metadata", "status":
			s.skip()
		default:
			e.hasOther = true
			s.skip()
		}
	}
}

// MessageIn returns the Message of the event whose text this is, or is the front of.
func MessageIn(text string) string {
	if status := gjson.Get(text, "responseStatus"); status.Exists() {
		return status.Get("message").Str
	}
	return gjson.Get(text, "protoPayload.status.message").Str
}

// statusOf also takes a number that an export has quoted, or given a fraction.
func statusOf(value string) int {
	if status, err := strconv.Atoi(value); err == nil {
		return status
	}
	return int(gjson.Parse(value).Int())
}

func (e *Event) readAnnotations(s *scanner) {
	for key, ok := s.firstKey(); ok; key, ok = s.nextKey() {
		e.readAnnotation(key, s)
	}
}

func (e *Event) readAnnotation(key string, value *scanner) {
	name, isLatency := strings.CutPrefix(key, latencyPrefix)
	switch {
	case strings.HasPrefix(key, "failed-open."):
		e.FailedOpen = value.str()
	case isLatency && len(e.Latencies) < maxLatencies:
		if total, err := time.ParseDuration(value.str()); err == nil {
			e.addLatency(Latency{name, total})
		}
	default:
		e.hasOther = e.hasOther || strings.HasPrefix(key, patchPrefix)
		value.skip()
	}
}

// addLatency lets the last of one name count, as for any member that is repeated.
func (e *Event) addLatency(l Latency) {
	if e.Latencies == nil {
		e.Latencies = make([]Latency, 0, usualLatencies)
	}
	e.Latencies = slices.DeleteFunc(e.Latencies, func(earlier Latency) bool { return earlier.Name == l.Name })
	e.Latencies = append(e.Latencies, l)
}

func timeOf(text string) time.Time {
	t, _ := klog.ParseTimestamp(text) // zero stands for none
	return t.UTC()
}

// MayHoldObjects reports whether the event's text can hold the request's or the response's object, or quote one.
func (e *Event) MayHoldObjects() bool {
	return e.hasOther || e.Message != ""
}

// IsRead reports whether a request with that verb has no body.
func IsRead(verb string) bool {
	return verb == "get" || verb == "list" || verb == "watch"
}

// IsLast reports whether the request ended with this stage. Only one such is ever written for it.
// A request that fails authentication has only a ResponseStarted (apiserver's endpoints/filters/authn_audit.go).
func (e *Event) IsLast() bool {
	return e.Stage == "ResponseComplete" || e.Stage == "Panic" || e.Stage == "ResponseStarted" && e.Status == http.StatusUnauthorized
}

// Duration goes by the timestamps, since the annotations can be missing or negative.
func (e *Event) Duration() time.Duration {
	return e.duration
}

// Failed reports whether the server turned the request away, or could not serve it.
func (e *Event) Failed() bool {
	return e.failed
}
