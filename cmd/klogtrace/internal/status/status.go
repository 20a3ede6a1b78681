// Package status reads what pods' statuses and Events say of the control plane, in the JSON lists that kubectl writes. It keeps nothing else of them.
package status

import (
	"cmp"
	"encoding/json"
	"io"
	"regexp"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/podlog"
)

// maxKept bounds the restarts, and the Events. A cluster has up to 150,000 pods, of which few restart.
const maxKept = 50_000

// Restart is the last end of a container that was started again.
type Restart struct {
	podlog.Container
	File, Node string
	Count      int
	Ending
}

// Ending is a container's last state, as its pod's status has it.
type Ending struct {
	ExitCode   int       `json:"exitCode"`
	Reason     string    `json:"reason"`
	FinishedAt time.Time `json:"finishedAt"`
}

// Event is one in which a kubelet says that it kills a container.
type Event struct {
	File, Node, Message string
	At                  time.Time
}

// Objects gathers those of any number of files.
type Objects struct {
	Restarts []Restart
	Events   []Event
	Gaps     Gaps
	// IsCut says that there were more than it keeps.
	IsCut bool
}

// object has the members that are read, of a pod and of an Event in either of its API groups.
type object struct {
	Metadata struct{ Name, Namespace string }
	Spec     struct{ NodeName string }
	Status   struct {
		ContainerStatuses []struct {
			Name         string
			RestartCount int
			LastState    struct{ Terminated *Ending }
		}
	}
	Reason, Message, Note, ReportingInstance string
	Source                                   struct{ Host string }
	LastTimestamp, DeprecatedLastTimestamp   time.Time
}

var listStart = regexp.MustCompile(`\A\s*\{\s*"(?:apiVersion|kind|items|metadata)":`)

// Starts reports whether a text can be such a list.
func Starts(head []byte) bool {
	return listStart.Match(head)
}

// Read takes any number of lists, one item at a time. It stops at what is no JSON, since a dump goes on with other text.
func (o *Objects) Read(file string, r io.Reader) {
	decoder := json.NewDecoder(r)
	for {
		token, err := decoder.Token()
		if err != nil {
			return
		}
		if token != "items" {
			continue
		}
		if token, _ = decoder.Token(); token != json.Delim('[') { // an error shows again
			continue
		}
		o.readItems(file, decoder)
	}
}

func (o *Objects) readItems(file string, decoder *json.Decoder) {
	for decoder.More() {
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return
		}
		var item object
		_ = json.Unmarshal(raw, &item) // an object of another kind can have these names with other types
		o.add(file, &item)
	}
}

func (o *Objects) add(file string, item *object) {
	if len(o.Restarts)+len(o.Events) >= maxKept {
		o.IsCut = true
		return
	}
	for _, c := range item.Status.ContainerStatuses {
		if ended := c.LastState.Terminated; ended != nil && c.RestartCount > 0 && !ended.FinishedAt.IsZero() {
			container := podlog.Container{Namespace: item.Metadata.Namespace, Pod: item.Metadata.Name, Name: c.Name}
			o.Restarts = append(o.Restarts, Restart{container, file, item.Spec.NodeName, c.RestartCount, *ended})
		}
	}
	at := cmp.Or(item.LastTimestamp, item.DeprecatedLastTimestamp)
	if item.Reason == "Killing" && !at.IsZero() {
		o.Events = append(o.Events, Event{file, cmp.Or(item.Source.Host, item.ReportingInstance), cmp.Or(item.Message, item.Note), at})
	}
}
