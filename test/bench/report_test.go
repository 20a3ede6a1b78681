package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const (
	smallReport, largeReport = 50e6, 500e6
	// labPeriod is longer than a recording.
	labPeriod = 15 * time.Minute
)

// reportInputs are the shapes of input that strain report, each with the commands that strain it most.
var reportInputs = []struct {
	name  string
	write func(b *testing.B, name string, size float64) (path string)
	flags []string
}{
	{"samples", writeSamples(""), []string{"report --format=text", "report --format=json"}},
	{"verbatim", writeVerbatim, []string{"report --format=markdown"}},
	{"blocks", writeSamples("Trace["), []string{"report --format=html --redact"}},
	{"audit", writeLab("cp-1/audit.log.gz"), []string{"report --format=json --redact", "health", "requests"}},
	{"recording", writeLab("*/*.gz"), []string{"report --format=html"}},
	{"healthy", writeRenewals(healthyRenewal), []string{"report --format=html", "health"}},
	{"stall", writeRenewals(stalledRenewal), []string{"report --format=html"}},
	{"distinct", writeRenewals(distinctRenewal), []string{"report --format=json --redact"}},
	{"long-lines", writeRenewals(longRenewal), []string{"report --format=html"}},
}

// BenchmarkReportAtTenTimesTheSize runs one input alone with -bench ReportAtTenTimesTheSize/NAME.
func BenchmarkReportAtTenTimesTheSize(b *testing.B) {
	for _, in := range reportInputs {
		b.Run(in.name, func(b *testing.B) {
			small, large := in.write(b, in.name+"-small", smallReport), in.write(b, in.name+"-large", largeReport)
			fmt.Println()
			for _, flags := range in.flags {
				one, ten := runReport(b, flags, small), runReport(b, flags, large)
				fmt.Printf("%-10s %-30s %5.2f and %5.1f CPU-s, %4.1f times  %3.0f and %3.0f MiB peak  %4.1f and %5.1f MB written\n",
					in.name, flags, one.cpu, ten.cpu, ten.cpu/one.cpu, one.peakMiB, ten.peakMiB, one.writtenMB, ten.writtenMB)
			}
		})
	}
}

type reportCost struct {
	cpu, peakMiB, writtenMB float64
}

func runReport(b *testing.B, flags, path string) (c reportCost) {
	b.Helper()
	p := process.Start(b, nil, process.Built(b, "bin/klogtrace"), append(strings.Fields(flags), "--year=2026", path)...)
	for ; !p.Exited(); time.Sleep(10 * time.Millisecond) {
		c.peakMiB = max(c.peakMiB, p.PeakMiB())
	}
	p.Wait()
	written, err := os.Stat(p.LogPath)
	require.NoError(b, err)
	c.cpu, c.writtenMB = p.CPU().Seconds(), float64(written.Size())/1e6
	return c
}

// writeSamples repeats the samples' lines that hold a text, which gives thousands of incidents.
func writeSamples(text string) func(*testing.B, string, float64) string {
	return func(b *testing.B, name string, size float64) string {
		b.Helper()
		samples, period := samplesInARow(b)
		var log strings.Builder
		for line := range strings.Lines(samples) {
			if strings.Contains(line, text) {
				log.WriteString(line)
			}
		}
		path, _ := writeLong(b, name+".log", log.String(), period, size)
		return path
	}
}

// samplesInARow moves the samples, which are months apart, to follow each other.
func samplesInARow(b *testing.B) (log string, period time.Duration) {
	b.Helper()
	// A header's time is in year 0, which unlike the samples' has a leap day.
	start := time.Date(0, time.March, 1, 0, 0, 0, 0, time.UTC)
	var out strings.Builder
	for _, name := range logtest.Glob(b, "samples/*.txt") {
		pieces, tail := cutIntoPieces(b, logtest.Unflatten(logtest.Read(b, name)))
		shift := start.Add(period).Sub(pieces[0].at)
		for _, p := range pieces {
			if p.layout == "" {
				fmt.Fprintf(&out, "%s%08x", p.text, p.id)
				continue
			}
			out.WriteString(p.text + p.at.Add(shift).Format(p.layout))
			if p.layout == pieces[0].layout {
				period = max(period, p.at.Add(shift).Sub(start)+time.Minute)
			}
		}
		out.WriteString(tail)
	}
	return out.String(), period
}

func writeVerbatim(b *testing.B, name string, size float64) string {
	b.Helper()
	path, _ := writeLong(b, name+".log", logtest.PlainCorpus(b), 0, size)
	return path
}

// writeLab repeats those files of a recording that match, each as often as the others, and returns their folder.
func writeLab(pattern string) func(*testing.B, string, float64) string {
	return func(b *testing.B, name string, size float64) string {
		b.Helper()
		const logs = "lab/v1.33-default/logs/"
		texts, total := map[string]string{}, 0
		for _, file := range logtest.Glob(b, logs+pattern) {
			texts[file] = logtest.Read(b, file)
			total += len(texts[file])
		}
		dir := reportDir(b, name)
		for file, text := range texts {
			within := strings.TrimSuffix(strings.TrimPrefix(file, logs), ".gz")
			path, _ := writeLong(b, filepath.Join(name, within), text, labPeriod, float64(int(size)/total*len(text)))
			require.NoError(b, os.MkdirAll(filepath.Dir(filepath.Join(dir, within)), 0o750))
			require.NoError(b, os.Rename(path, filepath.Join(dir, within)))
		}
		return dir
	}
}

// reportDir makes a folder, which like writeLong's files is left in BENCH_DIR if that is set.
func reportDir(b *testing.B, name string) string {
	b.Helper()
	dir := os.Getenv("BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
	}
	dir = filepath.Join(dir, name)
	require.NoError(b, os.MkdirAll(dir, 0o750))
	return dir
}

// renewal is a kubelet's write of its lease.
type renewal struct {
	node, agent, annotations string
	took                     time.Duration
	status                   int
}

// largeCluster is the most nodes that Kubernetes supports. Each renews its lease every 10 s.
const largeCluster = 5000

func healthyRenewal(n int) renewal {
	return renewal{node: fmt.Sprint("node-", n%largeCluster), agent: "kubelet/v1.33.4", took: 5 * time.Millisecond, status: 200}
}

// stalledRenewal makes the whole log one stall.
func stalledRenewal(n int) renewal {
	r := healthyRenewal(n)
	r.took, r.status = 10*time.Second, 504
	r.annotations = `,"apiserver.latency.k8s.io/etcd":"9.9s","apiserver.latency.k8s.io/total":"10s"`
	return r
}

// distinctRenewal has a lease, a client and a failing webhook that no other has.
func distinctRenewal(n int) renewal {
	r := renewal{node: fmt.Sprint("node-", n), agent: fmt.Sprintf("client-%d/v1", n), took: time.Second, status: 200}
	r.annotations = fmt.Sprintf(`,"failed-open.validating.webhook.admission.k8s.io/round_0_index_0":"hook-%d.example.com"`, n)
	return r
}

// longRenewal has 20 kB of user agent, in characters that JSON and HTML write as six.
func longRenewal(n int) renewal {
	r := stalledRenewal(n)
	r.agent = fmt.Sprint("client-", n, strings.Repeat("<", 20_000))
	return r
}

// writeRenewals writes an audit log with as many events a second as the nodes of a large cluster cause.
func writeRenewals(nth func(int) renewal) func(*testing.B, string, float64) string {
	return func(b *testing.B, name string, size float64) string {
		b.Helper()
		path := filepath.Join(reportDir(b, name), "audit.log")
		file, err := os.Create(path)
		require.NoError(b, err)
		out := bufio.NewWriterSize(file, 1<<20)
		for n, written := 0, 0; written < int(size); n++ {
			length, err := nth(n).write(out, n)
			require.NoError(b, err)
			written += length
		}
		require.NoError(b, out.Flush())
		require.NoError(b, file.Close())
		return path
	}
}

func (r renewal) write(w io.Writer, n int) (int, error) {
	const layout = "2006-01-02T15:04:05.000000Z"
	end := logtest.Noon.Add(time.Duration(n) * 10 * time.Second / largeCluster)
	return fmt.Fprintf(w, `{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"%08[1]x-6578-4b7e-b38e-58502c0e83b9",`+
		`"stage":"ResponseComplete","requestURI":"/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/%[2]s?timeout=10s","verb":"update",`+
		`"user":{"username":"system:node:%[2]s","groups":["system:nodes","system:authenticated"]},"sourceIPs":["10.0.%[3]d.%[4]d"],`+
		`"userAgent":"%[5]s (linux/amd64) kubernetes/abcdef0","objectRef":{"resource":"leases","namespace":"kube-node-lease","name":"%[2]s",`+
		`"apiGroup":"coordination.k8s.io","apiVersion":"v1","resourceVersion":"%[1]d"},"responseStatus":{"metadata":{},"code":%[6]d},`+
		`"requestReceivedTimestamp":"%[7]s","stageTimestamp":"%[8]s","annotations":{"authorization.k8s.io/decision":"allow","authorization.k8s.io/reason":""%[9]s}}`+"\n",
		n, r.node, n%largeCluster/250, n%250, r.agent, r.status, end.Add(-r.took).Format(layout), end.Format(layout), r.annotations)
}
