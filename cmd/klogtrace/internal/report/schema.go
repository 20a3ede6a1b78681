package report

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// jsonDocument is what WriteJSON writes, a key at a time. The schema allows no other key, so a test finds any that is missing here.
type jsonDocument struct {
	SchemaVersion int               `json:"schema_version" jsonschema:"Rises when a key goes, or changes its meaning."`
	Outcome       string            `json:"outcome" jsonschema:"Only clear says that nothing broke. inconclusive says that the input cannot tell."`
	BlindSpots    []string          `json:"blind_spots" jsonschema:"What the input could not show, and how to get it."`
	Summary       Summary           `json:"summary"`
	Logs          []Log             `json:"logs,omitempty" jsonschema:"Left out by --brief."`
	Lease         *LeaseHistory     `json:"lease,omitempty" jsonschema:"Only with --lease."`
	Incidents     []Incident        `json:"incidents" jsonschema:"Each is one fault and all that followed from it, in order of time."`
	Recurrences   []Recurrence      `json:"recurrences" jsonschema:"The causes that keep coming back."`
	Standing      []StandingProblem `json:"standing_problems" jsonschema:"Errors that go on all the time, and belong to no incident."`
	Planned       []Step            `json:"planned_work"`
	Stalls        []Stall           `json:"stalls,omitempty" jsonschema:"Each server's view of the incidents. Left out by --brief."`
	Webhooks      []Webhook         `json:"webhooks"`
	Clients       []Tally           `json:"slowest_clients"`
	Resources     []Tally           `json:"slowest_resources"`
}

// Schema describes the JSON.
func Schema() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[jsonDocument](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[Time]():    {Type: "string", Format: "date-time"},
		reflect.TypeFor[Seconds](): {Type: "number"},
	}})
	if err != nil {
		return nil, err
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "klogtrace report"
	forbidNull(schema)
	incident := schema.Properties["incidents"].Items.Properties
	allow(schema.Properties["outcome"], []string{OutcomeIncident, OutcomeClear, OutcomeInconclusive})
	allow(incident["severity"], explain.Severities)
	allow(incident["cause"], pick.Names(explain.AllCauses(), func(c *explain.Cause) string { return c.Name }))
	allow(incident["reason"], append([]string{""}, pick.Names(explain.AllCauses(), func(c *explain.Cause) string { return c.Reason })...))
	allow(incident["leases"].Items.Properties["verdict"], lease.Verdicts)
	return schema, nil
}

func forbidNull(s *jsonschema.Schema) {
	if at := slices.Index(s.Types, "null"); at >= 0 {
		s.Type, s.Types = s.Types[1-at], nil
	}
	if s.Items != nil {
		forbidNull(s.Items)
	}
	for _, property := range s.Properties {
		forbidNull(property)
	}
}

func allow(s *jsonschema.Schema, values []string) {
	for _, value := range slices.Compact(slices.Clone(values)) {
		s.Enum = append(s.Enum, value)
	}
}
