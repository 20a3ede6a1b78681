package cloudexport

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/klog"
)

var errOtherShape = errors.New("an object is not an event of this export")

// jsonShape is an export whose events are JSON objects.
type jsonShape struct {
	name string
	// list is the key under which its envelope holds events, if it has one.
	list string
	// sourceIn is the member of its envelope that names the events' writer, if one does.
	sourceIn string
	// twoClocks is as in Format.
	twoClocks bool
	// matches reports whether an export's first object, which may be cut short, is of this shape and no other.
	matches func(object gjson.Result, inEnvelope bool) bool
	// read reports false for an object that is no event.
	read func(object gjson.Result) (event, bool)
	// rows says that each object is a row of a table, and stands in place of read.
	rows bool
}

var jsonShapes = [...]*jsonShape{&cloudWatchShape, &subscriptionShape, &azureShape, &googleShape, &lokiJSONShape, &insightsJSONShape, &queryResultsShape, &logAnalyticsShape}

func detectJSON(sample string) *Format {
	sample = strings.TrimSpace(sample)
	if sample == "[]" { // gcloud found nothing
		return googleShape.format()
	}
	if !strings.HasPrefix(strings.TrimLeft(sample, "[ \t\r\n"), "{") {
		return nil
	}
	if gjson.Get(sample, "data.resultType").Str == "streams" {
		return &Format{Name: "Loki API JSON", parse: parseLokiAnswer}
	}
	scanner := newJSONScanner(strings.NewReader(sample))
	first, _ := scanner.next() // a sample is cut short as a rule
	for _, shape := range jsonShapes {
		inEnvelope := shape.list != "" && shape.list == scanner.list
		hasNoEvent := inEnvelope && strings.Count(first.text, `"`) < 2
		if hasNoEvent || shape.matches(gjson.Parse(first.text), inEnvelope) {
			return shape.format()
		}
	}
	return nil
}

func (shape *jsonShape) format() *Format {
	return &Format{Name: shape.name, parse: shape.parse, twoClocks: shape.twoClocks}
}

func (shape *jsonShape) parse(r io.Reader, c *collector) error {
	var rows jsonRows
	for scanner := newJSONScanner(r); ; {
		p, err := scanner.next()
		switch {
		case errors.Is(err, io.EOF):
			if promisesMore(gjson.Parse(scanner.envelope), scanner.listed) {
				c.warn(decode.OnePageOfMore)
			}
			return nil
		case err != nil && p.text != "":
			c.addDamaged(p.text, p.at, err)
			return nil
		case err != nil:
			return p.at.wrap(err)
		case p.damage != nil:
			c.addDamaged(p.text, p.at, p.damage)
		// The first test is the fast one, but refuses an event with very many brackets.
		case !klog.ValidJSON(p.text) && !json.Valid([]byte(p.text)):
			c.addDamaged(p.text, p.at, errBadJSON)
		case shape.rows:
			rows.add(p, c)
		default:
			shape.add(p, scanner.envelope, c)
		}
	}
}

func (shape *jsonShape) add(p piece, envelope string, c *collector) {
	if e, ok := shape.read(gjson.Parse(p.text)); ok {
		if shape.sourceIn != "" {
			e.source = gjson.Get(envelope, shape.sourceIn).Str
		}
		c.addDated(e, p.at)
	} else {
		c.addDamaged(p.text, p.at, errOtherShape)
	}
}

// textOf returns a string's text, and any other value as JSON on one line.
func textOf(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(value.Raw)); err != nil {
		return value.Raw
	}
	return compact.String()
}

func hasAny(object gjson.Result, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return object.Get(path).Exists() })
}

// hasOnly reports whether object has no member but those named.
func hasOnly(object gjson.Result, keys ...string) bool {
	only := true
	object.ForEach(func(key, _ gjson.Result) bool {
		only = slices.Contains(keys, key.Str)
		return only
	})
	return only
}
