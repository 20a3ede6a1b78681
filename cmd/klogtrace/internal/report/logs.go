package report

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/incident"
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

// File is a saved log.
type File struct {
	// Name is what the user calls it. Path is where it lies, and is empty for a pipe.
	Name, Path string
	// Alone says that it is the only one. Its name then need not tell nodes apart, and may say anything.
	Alone bool
}

// kindWords say what a file or folder holds, not whose it is.
const kindWords = `kube-?apiserver|api-?server|audit|etcd|k3s|rke2|kubernetes|journal|previous|current|logs?|var|tmp`

var kindWordsAtEnds = regexp.MustCompile(`(?i)^((` + kindWords + `)([-_. ]+|$))+|([-_. ]+(` + kindWords + `))+$`)

// locate returns the node that the file's name or a folder above it names, and a key that is the same for all logs of that node.
func (f File) locate(program string) (node, key string) {
	dir, base := filepath.Split(logfile.LiveName(f.Name))
	for _, ending := range []string{".gz", ".log", ".txt", ".jsonl", ".json"} {
		base = strings.TrimSuffix(base, ending)
	}
	node = kindWordsAtEnds.ReplaceAllString(strings.Replace(base, program, "log", 1), "")
	if f.Path == "" || f.Alone && node != "" {
		return "", f.Name
	}
	for dir = filepath.Clean(dir); node == "" && dir != filepath.Dir(dir) && filepath.Base(dir) != ".."; dir = filepath.Dir(dir) {
		node = kindWordsAtEnds.ReplaceAllString(filepath.Base(dir), "")
	}
	return node, filepath.Join(dir, node)
}

// name completes a source with what the file's place says. Files are different writers' unless that, or their content, joins them.
func (f File) name(source *incident.Source) {
	if source.IsNamed {
		return
	}
	node, key := f.locate(source.Program)
	source.ID += "|" + key
	if source.Node == "" {
		source.Node, source.Name = node, logfile.LiveName(f.Name)
	}
}

func kindOf(source *incident.Source, e *incident.Evidence) string {
	switch {
	case e.Logged.Start.IsZero() && e.Events > 0:
		return "audit"
	case e.Logged.Start.IsZero():
		return "other"
	case source.IsServer():
		return "apiserver"
	case source.Program == decode.Etcd:
		return "etcd"
	default:
		return "client"
	}
}

// addLog counts a batch of the file's records.
func (r *Report) addLog(file File, e *incident.Evidence, records int) {
	add := func(kind string, covered incident.Period, records int) {
		if records == 0 {
			return
		}
		at := slices.IndexFunc(r.Logs, func(l Log) bool { return l.File == file.Name && l.Kind == kind && l.Node == e.Source.Node })
		if at < 0 {
			at, r.Logs = len(r.Logs), append(r.Logs, Log{File: file.Name, Kind: kind, Node: e.Source.Node})
		}
		l := &r.Logs[at]
		covered.Cover(incident.Period{Start: l.Start.Time, End: l.End.Time})
		l.Start.Time, l.End.Time, l.Records = covered.Start, covered.End, l.Records+records
	}
	if kind := kindOf(&e.Source, e); kind == "audit" {
		add(kind, e.Audited, records)
	} else {
		add(kind, e.Logged, records-e.Events)
		add("audit", e.Audited, e.Events)
	}
}

func byFile(a, b Log) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Node, b.Node))
}
