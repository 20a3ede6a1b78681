// Package witness turns the entries of a saved log into evidence, and says whose it is.
package witness

import (
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/fromotlp"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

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

// Evidence returns what a batch of the file's entries shows.
func (f File) Evidence(batch *telemetry.Batch, keep fromotlp.Keep) (all []*incident.Evidence) {
	resource := telemetry.FileResource(f.Path, nil)
	for _, group := range batch.Traces(resource, telemetry.StepSpans).ResourceSpans().All() {
		all = append(all, fromotlp.Spans(group, keep))
	}
	cite := func(record plog.LogRecord, e *decode.Entry) { fromotlp.Cite(record, e, f.Name) }
	for _, group := range batch.LogsWith(resource, time.Time{}, cite).ResourceLogs().All() {
		all = append(all, fromotlp.Records(group, keep))
	}
	for _, e := range all {
		f.name(&e.Source)
	}
	return all
}
