package unwrap

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// peelCRI reads "TIME STREAM F|P TEXT", as containerd and CRI-O write it.
func peelCRI(l *Line) bool {
	stamp, rest, _ := strings.Cut(l.Text, " ")
	const streamLen = len("stderr ")
	if len(rest) <= streamLen || rest[:streamLen] != "stderr " && rest[:streamLen] != "stdout " {
		return false
	}
	tags, text, _ := strings.Cut(rest[streamLen:], " ")
	tag, _, _ := strings.Cut(tags, ":")
	t, ok := klog.ParseTimestamp(stamp)
	if !ok || tag != "F" && tag != "P" {
		return false
	}
	l.setStream(rest[:streamLen-1])
	l.Text, l.Time, l.Partial = text, t, tag == "P"
	return true
}

func (l *Line) setStream(name string) {
	// klog writes to stderr, so that one keeps the name of the unwrapped log.
	if name != "stderr" {
		l.Stream = join(l.Stream, name)
	}
}

// peelTimestamp reads the prefix of "kubectl logs --timestamps" and "docker logs -t".
func peelTimestamp(l *Line) bool {
	stamp, text, _ := strings.Cut(l.Text, " ")
	t, ok := klog.ParseTimestamp(stamp)
	if ok {
		l.Text, l.Time = text, t
	}
	return ok
}

// peelPodPrefix reads the "[pod/NAME/CONTAINER] " of "kubectl logs --prefix".
func peelPodPrefix(l *Line) bool {
	if !strings.HasPrefix(l.Text, "[pod/") {
		return false
	}
	name, text, ok := strings.Cut(l.Text[1:], "]")
	if !ok || len(name) > maxPrefixLen || strings.Contains(name, " ") {
		return false
	}
	l.addSource(name)
	l.Text = strings.TrimPrefix(text, " ")
	return true
}
