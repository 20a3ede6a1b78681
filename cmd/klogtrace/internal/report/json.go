package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
)

const (
	indent        = "  "
	itemIndent    = indent + indent
	itemSeparator = ",\n" + itemIndent
)

// schemaVersion rises when a key goes, or changes its meaning.
const schemaVersion = 1

// WriteJSON writes the report for programs, if it was not made of the worst alone. The keys are fixed, and no list is null.
func (r *Report) WriteJSON(w io.Writer) error {
	if err := r.listing.spool.Err(); err != nil {
		return err
	}
	incidents, stalls := r.listing.lists()
	o := NewObject(w)
	spooled := func(key string, items []item) {
		o.list(key, len(items), func(n int) error {
			_, err := o.out.ReadFrom(r.listing.spool.Reader(items[n].Part))
			return err
		})
	}
	o.Put("schema_version", schemaVersion)
	o.Put("outcome", r.Outcome)
	o.Put("blind_spots", r.BlindSpots)
	o.Put("summary", r.Summary)
	standing, planned := slices.Clone(r.Standing), newSteps(r.Planned)
	if r.brief {
		dropLines(planned)
		for n := range standing {
			standing[n].Lines = nil
		}
	} else {
		PutEach(o, "logs", r.Logs)
	}
	if r.Lease != nil {
		o.Put("lease", r.Lease)
	}
	spooled("incidents", incidents)
	PutEach(o, "recurrences", r.Recurrences)
	PutEach(o, "standing_problems", standing)
	PutEach(o, "planned_work", planned)
	if !r.brief {
		spooled("stalls", stalls)
	}
	PutEach(o, "webhooks", r.Webhooks)
	o.Put("slowest_clients", r.Clients)
	o.Put("slowest_resources", r.Resources)
	return o.Close()
}

// Object writes an indented JSON object a key at a time, where encoding/json would hold all of it twice.
type Object struct {
	out *bufio.Writer
	// lead goes before the next key.
	lead string
	err  error
}

// NewObject starts one, which must be given a key at least.
func NewObject(w io.Writer) *Object {
	return &Object{out: bufio.NewWriterSize(w, 64<<10), lead: "{"}
}

// Put writes a key and its value.
func (o *Object) Put(key string, value any) {
	o.key(key)
	o.err = cmp.Or(o.err, o.value(value, indent))
}

// PutEach is Put for a long list.
func PutEach[T any](o *Object, key string, items []T) {
	o.list(key, len(items), func(n int) error { return o.value(items[n], itemIndent) })
}

// Close ends the object, and returns the first error in writing it.
func (o *Object) Close() error {
	fmt.Fprint(o.out, "\n}\n")
	return cmp.Or(o.err, o.out.Flush())
}

func (o *Object) key(key string) {
	fmt.Fprintf(o.out, "%s\n%s%q: ", o.lead, indent, key)
	o.lead = ","
}

func (o *Object) value(value any, prefix string) error {
	text, err := json.MarshalIndent(value, prefix, indent)
	if err != nil {
		return err
	}
	_, err = o.out.Write(text)
	return err
}

func (o *Object) list(key string, length int, writeItem func(n int) error) {
	o.key(key)
	if length == 0 {
		fmt.Fprint(o.out, "[]")
		return
	}
	lead := "[\n" + itemIndent
	for n := 0; n < length && o.err == nil; n++ {
		fmt.Fprint(o.out, lead)
		lead, o.err = itemSeparator, writeItem(n)
	}
	fmt.Fprint(o.out, "\n"+indent+"]")
}
