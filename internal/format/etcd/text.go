// Package etcd parses etcd's own log, and says what its lines and errors mean.
package etcd

import (
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

var severityByLetter = map[string]klog.Severity{
	"T": klog.Debug, "D": klog.Debug, "I": klog.Info, "N": klog.Info, "W": klog.Warning, "E": klog.Error, "C": klog.Fatal,
}

// ParseText reads a line as etcd wrote it up to 3.4: "DATE TIME L | PACKAGE: MESSAGE", or raft's own form.
// Its time has no zone. The package stays in the message, where etcd's errors have it too.
func ParseText(dst []klog.Pair, line string) (klog.Record, bool) {
	if rest, ok := strings.CutPrefix(line, "raft"); ok {
		return parseRaft(dst, rest)
	}
	const stampLen = len("2006-01-02 15:04:05.000000")
	if len(line) < stampLen+len(" I | ") || line[stampLen+2:stampLen+5] != " | " {
		return klog.Record{}, false
	}
	at, ok := klog.ParseTimestamp(line[:stampLen])
	severity := severityByLetter[line[stampLen+1:stampLen+2]]
	return klog.Record{Time: at, Severity: severity, Message: line[stampLen+len(" I | "):], Pairs: dst}, ok && severity != 0
}

// parseRaft reads "2006/01/02 15:04:05 LEVEL: MESSAGE".
func parseRaft(dst []klog.Pair, line string) (klog.Record, bool) {
	const layout = "2006/01/02 15:04:05 "
	if len(line) < len(layout) {
		return klog.Record{}, false
	}
	at, err := time.ParseInLocation(layout, line[:len(layout)], klog.NoZone)
	level, message, _ := strings.Cut(line[len(layout):], ": ")
	severity := klog.SeverityByName(level)
	return klog.Record{Time: at, Severity: severity, Message: message, Pairs: dst}, err == nil && severity != 0 && klog.InRange(at)
}

// ownPackages are the folders of etcd's server that log, as a JSON line's caller names them.
var ownPackages = map[string]bool{
	"etcdmain": true, "embed": true, "etcdserver": true, "mvcc": true, "wal": true, "rafthttp": true, "membership": true, "raft": true,
	"traceutil": true, "v3rpc": true, "etcdhttp": true, "v3compactor": true, "osutil": true, "fileutil": true, "netutil": true,
	"txn": true, "read": true, "backend": true, "snap": true, "apply": true,
}

// WroteJSON reports whether a JSON line is the etcd server's own. Its client's lines, in kube-apiserver's log, are not.
func WroteJSON(record *klog.Record) bool {
	folder, _, _ := strings.Cut(record.File, "/")
	return ownPackages[folder] || klog.Lookup(record.Pairs, "logger") == "raft"
}
