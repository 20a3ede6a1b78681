package cloudexport

import (
	"slices"

	"github.com/tidwall/gjson"
)

// logAnalyticsShape is the rows of a table such as AKSControlPlane or AKSAudit, from "az monitor log-analytics query".
var logAnalyticsShape = jsonShape{
	name: "Log Analytics JSON",
	rows: true,
	matches: func(row gjson.Result, _ bool) bool {
		return hasAny(row, "AuditId") || hasAny(row, "TimeGenerated") && hasAny(row, "Message", "LogMessage", "log_s")
	},
}

// jsonRows reads objects whose keys are a table's headings.
type jsonRows struct {
	heading []string
	table   table
}

func (r *jsonRows) add(p piece, c *collector) {
	var heading, row []string
	gjson.Parse(p.text).ForEach(func(key, value gjson.Result) bool {
		cell := ""
		if value.Type != gjson.Null {
			cell = textOf(value)
		}
		heading, row = append(heading, key.Str), append(row, cell)
		return true
	})
	if r.heading == nil || !slices.Equal(heading, r.heading) {
		found, ok := namedTable(heading)
		if !ok {
			c.addDamaged(p.text, p.at, errOtherShape)
			return
		}
		found.dates = r.table.dates
		r.heading, r.table = heading, found
	}
	r.table.add(row, p.at, c)
}
