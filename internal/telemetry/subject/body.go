package subject

import (
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// readBody adds what a record's body says. One that our receiver parsed has its pairs and fields
// as attributes already; a raw line, as file_log gives it, goes through the same decoder first.
func (c *clues) readBody(body string) {
	if c.isBlock || c.isLaterPart || c.path != "" || body == "" {
		return
	}
	if c.parsed && traceblock.Marker(body) == "" {
		c.text = decode.MessageOf(body)
		return
	}
	// Any time will do, and lets a lone line of a block be placed.
	e := decode.First(body, time.Unix(1e9, 0))
	if e.Block != nil || e.Incomplete {
		c.readBlock(e.Block)
		return
	}
	record := plog.NewLogRecord()
	telemetry.FillRecord(record, &e, "")
	c.readAttributes(record.Attributes())
	if !audit.Starts(e.Body) {
		c.text = decode.MessageOf(e.Body)
	}
}

// readBlock takes the first trace of a block, or of one line of it.
func (c *clues) readBlock(block *traceblock.Block) {
	c.isBlock = true
	if block == nil {
		return
	}
	for i := range block.Items {
		if it := &block.Items[i]; it.Kind != traceblock.Step {
			c.operation, c.path, c.key = it.Name, it.Path(), it.StorageKey()
			c.userAgent, c.name = it.Field("user-agent"), it.Field("name")
			c.group, c.resource = it.Field("group"), it.Field("resource")
			return
		}
	}
}
