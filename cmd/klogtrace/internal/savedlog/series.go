package savedlog

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
)

// Series is the files of one log, oldest first.
type Series []*Log

var (
	compressedName = regexp.MustCompile(`\.(gz|zst)$`)
	// previousName matches must-gather's previous.log, and what people call the output of "kubectl logs --previous".
	previousName = regexp.MustCompile(`(?:(^|[/\\])|[-_.])previous(\.log|\.txt)?$`)
	// restartName matches the kubelet's file for a container's Nth restart.
	restartName = regexp.MustCompile(`\d+\.log$`)
)

// lineage returns the name that a file's successors share with it, and a number that grows with each restart of its writer.
func lineage(name string) (live string, run int) {
	live = logfile.LiveName(compressedName.ReplaceAllString(name, ""))
	if match := previousName.FindStringSubmatch(live); match != nil {
		stem := live[:len(live)-len(match[0])]
		if match[1] != "" || stem == "" {
			stem += match[1] + "current"
		}
		return stem + match[2], -1
	}
	if container := podlog.ParsePath(live); container.Name != "" {
		file := restartName.FindStringIndex(live)
		if file != nil && file[0] > 0 && (live[file[0]-1] == '/' || live[file[0]-1] == '\\') {
			run, _ = strconv.Atoi(live[file[0] : len(live)-len(".log")])
			return live[:file[0]] + "0.log", run
		}
	}
	return live, 0
}

// LiveName is the same for all files of a log.
func (l *Log) LiveName() string {
	live, _ := lineage(l.String())
	if live == compressedName.ReplaceAllString(l.String(), "") {
		return logfile.LiveName(l.String())
	}
	return live
}

func olderFirst(a, b *Log) int {
	_, runA := lineage(a.Name)
	_, runB := lineage(b.Name)
	return cmp.Or(cmp.Compare(runA, runB), logfile.CompareAge(compressedName.ReplaceAllString(a.Name, ""), compressedName.ReplaceAllString(b.Name, "")))
}

// join puts each log where the first of its files was. An export, a pipe and a part of a dump have no rotated files.
func join(logs []*Log, openings map[*Log]opening) (all []Series) {
	places := map[string]int{}
	for _, log := range logs {
		if log.nameless || log.isPart || openings[log].isExport {
			all = append(all, Series{log})
			continue
		}
		live, _ := lineage(log.Path())
		if at, ok := places[live]; ok {
			all[at] = append(all[at], log)
			continue
		}
		places[live] = len(all)
		all = append(all, Series{log})
	}
	for _, series := range all {
		slices.SortStableFunc(series, olderFirst)
	}
	return all
}
