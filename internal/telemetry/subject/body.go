package subject

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/message"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// readBody adds what a record's body says. One that our receiver parsed has its pairs and fields
// as attributes already; a raw line, as file_log gives it, is parsed here.
func (c *clues) readBody(body string) {
	if c.isBlock || c.path != "" || body == "" {
		return
	}
	if !c.parsed {
		c.readRawLine(body)
		return
	}
	if traceblock.Marker(body) != "" {
		c.readBlock(body)
		return
	}
	// Only the message is searched: other values, such as a user agent, are a client's to choose.
	if n := klog.QuotedLen(body); n > 0 && c.err != "" || n > 0 && strings.Contains(body[n:], "=") {
		body = body[:n]
	}
	c.text = body
}

func (c *clues) readRawLine(text string) {
	const maxWrappers = 4
	line := unwrap.Line{Text: text}
	for range maxWrappers {
		if unwrap.IsPayload(line.Text) || !unwrap.Peel(&line) && !new(unwrap.Prefixes).Peel(&line) {
			break
		}
	}
	text = line.Text

	var pairs []klog.Pair
	if _, body, ok := klog.ParseHeader(text); ok {
		text = body
	} else if record, ok := klog.ParseJSON(nil, text); ok {
		text, pairs = record.Message, record.Pairs
	}
	if traceblock.Marker(text) != "" {
		c.readBlock(text)
		return
	}
	if said, found, ok := klog.AppendPairs(nil, text); ok {
		text, pairs = said, found
	}
	m := message.Structured(text, pairs)
	c.text, c.path = text, m.Path
	if m.UserAgent != "" {
		c.userAgent = m.UserAgent
	}
	for _, pair := range pairs {
		if pair.Bare && strings.HasPrefix(pair.Value, "{") {
			c.readReference(pair.Key, gjson.Get(pair.Value, "namespace").Str, gjson.Get(pair.Value, "name").Str)
		} else {
			c.read(pair.Key, pair.Value)
		}
	}
}

// readBlock takes the first trace of a block, or of one line of it.
func (c *clues) readBlock(text string) {
	c.isBlock = true
	block, _ := traceblock.Parse(text) // the caller saw its marker
	for i := range block.Items {
		if it := &block.Items[i]; it.Kind != traceblock.Step {
			c.operation, c.path, c.key = it.Name, it.Path(), it.StorageKey()
			c.userAgent, c.name = it.Field("user-agent"), it.Field("name")
			c.group, c.resource = it.Field("group"), it.Field("resource")
			return
		}
	}
}
