package logtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

// Event is a made-up audit event. Its zero value is a fast, good renewal of the lease a/l at Noon.
type Event struct {
	ID, Stage, Verb, URI string
	User, Agent, Address string
	Start, Took          time.Duration
	Status               int
	Message              string
	Annotations          map[string]string
	// Object is the requestObject, as JSON.
	Object string
}

// String writes the event as the server does, with its line break.
func (e Event) String() string {
	sum := sha256.Sum256([]byte(JSON(e)))
	var object string
	if e.Object != "" {
		object = `"requestObject":` + e.Object + ","
	}
	const stamp = "2006-01-02T15:04:05.000000Z"
	return fmt.Sprintf(`{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":%q,"stage":%q,"requestURI":%q,"verb":%q,`+
		`"user":{"username":%q},"sourceIPs":[%q],"userAgent":%q,"responseStatus":{"message":%s,"code":%d},%s`+
		`"requestReceivedTimestamp":%q,"stageTimestamp":%q,"annotations":%s}`+"\n",
		cmp.Or(e.ID, uuid.UUID(sum[:16]).String()), cmp.Or(e.Stage, "ResponseComplete"), cmp.Or(e.URI, LeasePath("a", "l")), cmp.Or(e.Verb, "update"),
		cmp.Or(e.User, "holder"), cmp.Or(e.Address, "10.0.0.1"), cmp.Or(e.Agent, "holder/v1"), JSON(e.Message), cmp.Or(e.Status, 200), object,
		Noon.Add(e.Start).Format(stamp), Noon.Add(e.Start+e.Took).Format(stamp), JSON(e.Annotations))
}

// Indented lays out each line of JSON as jq does.
func Indented(log string) string {
	var out strings.Builder
	for line := range strings.Lines(log) {
		out.WriteString(gjson.Get(line, `@pretty:{"width":1}`).Raw)
	}
	return out.String()
}
