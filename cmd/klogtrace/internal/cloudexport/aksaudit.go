package cloudexport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// cellKind is a column's type in Log Analytics.
type cellKind uint8

const (
	stringCell cellKind = iota
	dynamicCell
	timeCell
)

// auditFields are the columns of AKSAudit and AKSAuditAdmin, in the order in which the server writes an event.
var auditFields = [...]struct {
	column, key string
	kind        cellKind
	// needed says that without it, a slow or failed request would pass unseen.
	needed bool
}{
	{"Level", "level", stringCell, false},
	{"AuditId", "auditID", stringCell, true},
	{"Stage", "stage", stringCell, true},
	{"RequestUri", "requestURI", stringCell, true},
	{"Verb", "verb", stringCell, true},
	{"User", "user", dynamicCell, false},
	{"SourceIps", "sourceIPs", dynamicCell, false},
	{"UserAgent", "userAgent", stringCell, false},
	{"ObjectRef", "objectRef", dynamicCell, false},
	{"ResponseStatus", "responseStatus", dynamicCell, true},
	{"RequestObject", "requestObject", dynamicCell, false},
	{"ResponseObject", "responseObject", dynamicCell, false},
	{"RequestReceivedTime", "requestReceivedTimestamp", timeCell, true},
	{"StageReceivedTime", "stageTimestamp", timeCell, true},
	{"Annotations", "annotations", dynamicCell, false},
}

// auditColumns says where a row has each of auditFields.
type auditColumns struct {
	at [len(auditFields)]int
	// problem is what the heading shows to be wrong with every row.
	problem error
}

// findAuditColumns returns nil for any other table. names are the plain names of heading.
func findAuditColumns(heading, names []string) *auditColumns {
	if !slices.Contains(names, "auditid") || !slices.Contains(names, "requesturi") {
		return nil
	}
	var a auditColumns
	for i, field := range auditFields {
		a.at[i] = slices.Index(names, strings.ToLower(field.column))
		title := cellAt(heading, a.at[i])
		if a.at[i] < 0 && field.needed {
			a.problem = fmt.Errorf("the audit table has no column %s; export all its columns", field.column)
		}
		if field.kind == timeCell && strings.ContainsAny(title, "[(") && !saysUTC(title) {
			a.problem = fmt.Errorf("the column %q is not in UTC; show the times in UTC, and export them again", title)
		}
	}
	return &a
}

// rebuild returns the row as an audit event, and the time of its stage. Beside an error, it returns what it could.
func (a *auditColumns) rebuild(row []string, dates *dateReader) (text string, at time.Time, problem error) {
	problem = a.problem
	event := bytes.NewBufferString(`{"kind":"Event","apiVersion":"audit.k8s.io/v1"`)
	for i, field := range auditFields {
		cell := strings.TrimSpace(cellAt(row, a.at[i]))
		if isNull(cell) {
			continue
		}
		if field.kind == timeCell {
			when, err := readAuditTime(cell, dates)
			if at, problem = when, cmp.Or(problem, err); err == nil {
				cell = when.Format(time.RFC3339Nano)
			}
		}
		event.WriteString(`,"` + field.key + `":`)
		if field.kind != dynamicCell || json.Compact(event, []byte(cell)) != nil {
			writeString(event, cell)
		}
	}
	return event.String() + "}", at, problem
}

// isNull knows the az command's word for it.
func isNull(cell string) bool {
	return cell == "" || cell == "None"
}

func readAuditTime(cell string, dates *dateReader) (time.Time, error) {
	when, err := dates.read(cell, "")
	if when.coarse {
		return time.Time{}, fmt.Errorf("%.40q has lost its seconds, so no request has a length; give the export as it was downloaded", cell)
	}
	return when.time, err
}

// writeString leaves "&" as it is, so that a report can quote a URL as the file has it.
func writeString(to *bytes.Buffer, s string) {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // neither a string nor a Buffer can fail
	to.Truncate(to.Len() - len("\n"))
}
