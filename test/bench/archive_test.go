package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/klogtrace/klogtrace/test/internal/process"
)

// BenchmarkArchive needs tar, zip and unzip, and twice the size free on disk.
func BenchmarkArchive(b *testing.B) {
	const size = 10e9
	log := writeAuditLog(b, wholeAuditLog, auditPeriod, size)
	dir, klogtrace := filepath.Dir(log.path), process.Built(b, "bin/klogtrace")
	folder := readWith(b, log, klogtrace, "report")
	fmt.Println()
	summarise("folder", []cost{folder.cost}, "")
	for name, commands := range map[string]struct{ pack, unpack []string }{
		"logs.tar.gz": {[]string{"tar", "-czf"}, []string{"gzip", "-t"}},
		"logs.zip":    {[]string{"zip", "-q"}, []string{"unzip", "-tq"}},
	} {
		archive := log
		archive.path = filepath.Join(b.TempDir(), name)
		process.Run(b, dir, nil, commands.pack[0], commands.pack[1], archive.path, "audit.log")
		unpacked, read := readWith(b, archive, commands.unpack[0], commands.unpack[1]), readWith(b, archive, klogtrace, "report")
		summarise(name, []cost{read.cost}, fmt.Sprintf("%.2f times the folder and unpacking", read.cpuPer100MB/(folder.cpuPer100MB+unpacked.cpuPer100MB)))
	}
}
