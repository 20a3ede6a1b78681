package logtest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// Form writes a clean log of 2026 as some tool would have saved it.
type Form func(log string) string

// EachLine makes a Form from a function that wraps one line, given the time of its record.
func EachLine(wrap func(line string, at time.Time) string) Form {
	return func(log string) string {
		var out strings.Builder
		at := Noon
		if h, _, ok := klog.ParseHeader(log[max(klog.IndexHeader(log), 0):]); ok {
			at = stampIn2026(h.Stamp)
		}
		for line := range strings.Lines(log) {
			if h, _, ok := klog.ParseHeader(line); ok {
				at = stampIn2026(h.Stamp)
			}
			out.WriteString(wrap(strings.TrimSuffix(line, "\n"), at))
			out.WriteByte('\n')
		}
		return out.String()
	}
}

func stampIn2026(s klog.Stamp) time.Time {
	const shipping = 137 * time.Microsecond
	return time.Date(2026, s.Month, s.Day, 0, 0, 0, 0, time.UTC).Add(s.Clock + shipping)
}

// JSON encodes v, which must be plain data.
func JSON[T any](v T) string {
	data, _ := json.Marshal(v) //nolint:errchkjson // see above
	return string(data)
}

// CRI writes as containerd does, cutting lines at width bytes.
func CRI(width int) Form {
	return EachLine(func(line string, at time.Time) string {
		var out strings.Builder
		for ; len(line) > width; line = line[width:] {
			fmt.Fprintf(&out, "%s stderr P %s\n", at.Format(time.RFC3339Nano), line[:width])
		}
		return out.String() + at.Format(time.RFC3339Nano) + " stderr F " + line
	})
}

// Dated puts the record's time, in layout, and then suffix before each line.
func Dated(layout, suffix string) Form {
	return EachLine(func(line string, at time.Time) string { return at.Format(layout) + suffix + line })
}

// Prefixed puts prefix before each line.
func Prefixed(prefix string) Form {
	return Dated("", prefix)
}

var spaces = regexp.MustCompile(`\s+`)

// Flatten does to a log what was done to the samples.
func Flatten(log string) string {
	return strings.TrimSpace(spaces.ReplaceAllString(strings.ReplaceAll(log, "<nil>", ""), " "))
}

// Unflatten gives a sample its line breaks and padding back.
func Unflatten(sample string) string {
	sample = regexp.MustCompile(`(^| )([IWEF]\d{4} [\d:.]{15}) 1 `).ReplaceAllString(sample, "\n$2       1 ")
	sample = regexp.MustCompile(` (Trace\[\d+\]: [-\[])`).ReplaceAllString(sample, "\n$1")
	return strings.TrimPrefix(sample, "\n") + "\n"
}

func docker(line string, at time.Time) string {
	entry := func(text string) string {
		return `{"log":` + JSON(text) + `,"stream":"stderr","time":"` + at.Format(time.RFC3339Nano) + `"}`
	}
	if half := strings.Index(line, ",url:"); half > 0 {
		return entry(line[:half]) + "\n" + entry(line[half:]+"\n")
	}
	return entry(line + "\n")
}

func journalJSON(line string, at time.Time) string {
	message := JSON(line)
	if strings.Contains(line, "END") {
		message = strings.ReplaceAll(fmt.Sprintf("%d", []byte(line)), " ", ",")
	}
	return fmt.Sprintf(`{"_PID":"812","MESSAGE":%s,"__REALTIME_TIMESTAMP":"%d","_HOSTNAME":"node1","SYSLOG_IDENTIFIER":"k3s"}`, message, at.UnixMicro())
}

func k0s(line string, at time.Time) string {
	return fmt.Sprintf(`time="%s" level=info msg=%s component=kube-apiserver stream=stderr`, at.Format(time.DateTime), strconv.Quote(line))
}

func utf16(order unicode.Endianness) Form {
	return func(log string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(log, "\n", "\r\n"))
		return encoded
	}
}

func replacing(old, with string) Form {
	return func(log string) string { return strings.ReplaceAll(log, old, with) }
}

// inside wraps each line with inner, and each line of that with outer.
func inside(outer string, inner Form) Form {
	return func(log string) string {
		return outer + strings.ReplaceAll(strings.TrimSuffix(inner(log), "\n"), "\n", "\n"+outer) + "\n"
	}
}

func numbered(log string) string {
	n := 0
	return EachLine(func(line string, _ time.Time) string {
		n++
		return fmt.Sprintf("apiserver.log:%d:%s", n, line)
	})(log)
}

// Forms returns every form that docs/inputs.md promises for a text log.
func Forms() map[string]Form {
	return map[string]Form{
		"cri":                    CRI(16 << 10),
		"cri with partial lines": CRI(97),
		"docker json":            EachLine(docker),
		"journal":                Dated(time.Stamp, " node1 k3s[812]: "),
		"journal in french":      Dated("déc. 02 15:04:05", " node1 k3s[812]: "),
		"journal in japanese":    Dated(" 1月 02 15:04:05", " node1 k3s[812]: "),
		"journal short-iso":      Dated("2006-01-02T15:04:05-0700", " node1 k3s[812]: "),
		"journal short-full":     Dated("Mon 2006-01-02 15:04:05 MST", " node1 k3s.service[812]: "),
		"journal monotonic":      Dated("[ 1504.000000]", " node1 k3s[812]: "),
		"journal json":           EachLine(journalJSON),
		"syslog without a pid":   Dated(time.Stamp, " node1 kube-apiserver: "),
		"syslog rfc 5424":        inside("<30>1 ", Dated(time.RFC3339Nano, " node1 kube-apiserver 812 - - ")),
		"kubectl timestamps":     Dated(time.RFC3339Nano, " "),
		"kubectl prefix":         inside("[pod/kube-apiserver-node1/kube-apiserver] ", Dated(time.RFC3339Nano, " ")),
		"stern":                  Prefixed("\x1b[32mkube-apiserver-node1\x1b[0m \x1b[36mkube-apiserver\x1b[0m "),
		"stern with timestamps":  inside("kube-system kube-apiserver-node1 kube-apiserver ", Dated(time.RFC3339Nano, " ")),
		"k0s":                    EachLine(k0s),
		"k0s in a journal":       inside("Dec 25 10:00:00 node1 k0s[55]: ", EachLine(k0s)),
		"cri in talosctl":        inside("10.0.0.2: ", CRI(97)),
		"docker in a journal":    inside("Dec 25 10:00:00 node1 cat[55]: ", EachLine(docker)),
		"minikube":               Prefixed("* "),
		"compose":                Prefixed("apiserver-1  | "),
		"quoted in a ticket":     Prefixed("> "),
		"indented":               Prefixed("    "),
		"grep -Hn":               numbered,
		"grep --color":           replacing("Trace[", "\x1b[01;31m\x1b[KTrace\x1b[m\x1b[K["),
		"from a web page":        replacing("  ", "\u00a0 "),
		"only no-break spaces":   replacing(" ", "\u00a0"),
		"crlf":                   replacing("\n", "\r\n"),
		"empty lines":            replacing("\n", "\n\n"),
		"trailing spaces":        replacing("\n", "  \n"),
		"newlines as spaces":     replacing("\n", " "),
		"flattened":              Flatten,
		"utf-16le":               utf16(unicode.LittleEndian),
		"utf-16be":               utf16(unicode.BigEndian),
		"byte order mark":        func(log string) string { return "\uFEFF" + log },
		"shell prompt":           func(log string) string { return "$ kubectl -n kube-system logs kube-apiserver-node1\n" + log },
		"no final newline":       func(log string) string { return strings.TrimSuffix(log, "\n") },
	}
}
