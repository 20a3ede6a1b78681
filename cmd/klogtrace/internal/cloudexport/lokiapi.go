package cloudexport

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"time"
)

// parseLokiAnswer reads what /loki/api/v1/query_range answers: {"data":{"result":[{"stream":LABELS,"values":[[NANOSECONDS,LINE],…]},…]}}.
// It holds one entry at a time.
func parseLokiAnswer(r io.Reader, c *collector) error {
	decoder := json.NewDecoder(r)
	var labels lokiLabels
	for depth := 0; ; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && depth == 0:
			return nil
		case errors.Is(err, io.EOF):
			return io.ErrUnexpectedEOF
		case token == json.Delim('{'):
			depth++
		case token == json.Delim('}'):
			depth--
		case token == "stream":
			labels, err = readLokiLabels(decoder)
		case token == "values":
			err = readLokiValues(decoder, labels.writer(), c)
		}
		if err != nil {
			return err
		}
	}
}

func readLokiLabels(decoder *json.Decoder) (labels lokiLabels, err error) {
	var byName map[string]string
	err = decoder.Decode(&byName)
	for name, value := range byName {
		labels.set(name, value)
	}
	return labels, err
}

func readLokiValues(decoder *json.Decoder, w writer, c *collector) error {
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		var entry [2]string // a third member, its metadata, is dropped
		if err := decoder.Decode(&entry); err != nil {
			return err
		}
		c.addDated(event{writer: w, time: fromNanos(entry[0]), text: entry[1]}, place{line: 1})
	}
	_, err := decoder.Token()
	return err
}

// fromNanos returns zero for a text that cannot be an event's time.
func fromNanos(text string) time.Time {
	nanos, err := strconv.ParseInt(text, 10, 64)
	if err != nil || fromMillis(nanos/1e6).IsZero() {
		return time.Time{}
	}
	return time.Unix(0, nanos).UTC()
}
