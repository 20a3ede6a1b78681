package report

import (
	"cmp"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// Log is what one file held of one kind of record, from one node.
type Log struct {
	File    string `json:"file"`
	Kind    string `json:"kind"`
	Node    string `json:"node"`
	Start   Time   `json:"start,omitzero"`
	End     Time   `json:"end,omitzero"`
	Records int    `json:"records"`
}

func kindOf(e *evidence.Batch) string {
	switch {
	case e.IsAuditLog():
		return "audit"
	case e.Logged().Start.IsZero():
		return "other"
	case e.Source.IsServer():
		return "apiserver"
	case e.Source.IsEtcd():
		return "etcd"
	default:
		return "client"
	}
}

type logKey struct {
	file, kind, node string
}

// addLog counts a batch of the file's records.
func (c *Collector) addLog(file string, e *evidence.Batch) {
	add := func(kind string, covered evidence.Period, records int) {
		if records == 0 {
			return
		}
		key := logKey{file, kind, e.Source.Node}
		if c.logs[key] == nil {
			c.logs[key] = &Log{File: file, Kind: kind, Node: e.Source.Node}
		}
		l := c.logs[key]
		covered.Cover(evidence.Period{Start: l.Start.Time, End: l.End.Time})
		l.Start.Time, l.End.Time, l.Records = covered.Start, covered.End, l.Records+records
	}
	if kind := kindOf(e); kind == "audit" {
		add(kind, e.Audited(), e.Records)
	} else {
		add(kind, e.Logged(), e.Records-e.Events)
		add("audit", e.Audited(), e.Events)
	}
}

func byFile(a, b Log) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Node, b.Node))
}
