package deliver

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// folder writes OTLP JSON, one export request a line. Jaeger's upload needs the spans in a file of their own.
type folder struct {
	logs, traces *os.File
}

// FolderFiles returns the paths that NewFolder writes.
func FolderFiles(dir string) (logs, traces string) {
	return filepath.Join(dir, "logs.jsonl"), filepath.Join(dir, "traces.jsonl")
}

// NewFolder creates dir if need be, and replaces the two files in it.
func NewFolder(dir string) (Destination, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	logsPath, tracesPath := FolderFiles(dir)
	logs, err := os.Create(logsPath)
	if err != nil {
		return nil, err
	}
	traces, err := os.Create(tracesPath)
	if err != nil {
		return nil, errors.Join(err, logs.Close())
	}
	return &folder{logs: logs, traces: traces}, nil
}

func (*folder) Encode(logs plog.Logs, traces ptrace.Traces) (Payload, error) {
	return encode(logs, &plog.JSONMarshaler{}, traces, &ptrace.JSONMarshaler{})
}

func (f *folder) Send(_ context.Context, p Payload) error {
	return errors.Join(writeLine(f.logs, p.Logs), writeLine(f.traces, p.Traces))
}

func writeLine(file *os.File, line []byte) error {
	if line == nil {
		return nil
	}
	_, err := file.Write(append(line, '\n'))
	return err
}

func (f *folder) Close() error {
	return errors.Join(f.logs.Close(), f.traces.Close())
}

func (f *folder) String() string {
	return f.traces.Name() + " and " + f.logs.Name()
}
