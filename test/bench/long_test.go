package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// moving lists what differs between the copies of a log. Each pattern's one group is the part that changes.
var moving = []struct{ pattern, layout string }{
	{`(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)`, "2006-01-02T15:04:05"},
	{`(?m:^)[IWEF](\d{4} \d\d:\d\d:\d\d)`, "0102 15:04:05"},
	{`\((\d\d-[A-Z][a-z]{2}-\d{4} \d\d:\d\d:\d\d)`, "02-Jan-2006 15:04:05"},
	{`\((\d\d:\d\d:\d\d)\.`, time.TimeOnly},
	{`([0-9a-f]{8})-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}`, ""},
}

// piece is a run of fixed text, and the time or the start of a UUID that follows it.
type piece struct {
	text, layout string
	at           time.Time
	id           uint64
}

func cutIntoPieces(b *testing.B, log string) (pieces []piece, tail string) {
	b.Helper()
	pattern := moving[0].pattern
	for _, m := range moving[1:] {
		pattern += "|" + m.pattern
	}
	done := 0
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatchIndex(log, -1) {
		kind := 0
		for match[2+2*kind] < 0 {
			kind++
		}
		from, to := match[2+2*kind], match[3+2*kind]
		p := piece{text: log[done:from], layout: moving[kind].layout}
		var err error
		if p.layout == "" {
			p.id, err = strconv.ParseUint(log[from:to], 16, 32)
		} else {
			p.at, err = time.Parse(p.layout, log[from:to])
		}
		require.NoError(b, err)
		pieces, done = append(pieces, p), to
	}
	return pieces, log[done:]
}

// writeLong repeats a log to size bytes. Each copy has ids of its own, and times that are one period after those of the last.
// With BENCH_DIR set, the file is left there, for a profiler.
func writeLong(b *testing.B, name, log string, period time.Duration, size float64) (path string, copies int) {
	b.Helper()
	dir := os.Getenv("BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
	}
	path, copies = filepath.Join(dir, name), int(size)/len(log)+1
	require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o750))
	file, err := os.Create(path)
	require.NoError(b, err)
	out := bufio.NewWriterSize(file, 1<<20)
	pieces, tail := cutIntoPieces(b, log)
	for n := range copies {
		for _, p := range pieces {
			if p.layout == "" {
				fmt.Fprintf(out, "%s%08x", p.text, (p.id+uint64(n))%(1<<32))
			} else {
				fmt.Fprint(out, p.text, p.at.Add(time.Duration(n)*period).Format(p.layout))
			}
		}
		fmt.Fprint(out, tail)
	}
	require.NoError(b, out.Flush())
	require.NoError(b, file.Close())
	return path, copies
}
