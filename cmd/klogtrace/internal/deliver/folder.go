package deliver

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder writes two files, since Jaeger's upload needs the spans in a file of their own.
// What it is sent takes the place of earlier output only at Commit.
type Folder struct {
	jsonLines
	logs, traces *stagedFile
	// created lists the directories that were made for it, innermost first.
	created []string
	written bool
}

// FolderFiles returns the paths that a Folder writes.
func FolderFiles(dir string) (logs, traces string) {
	return filepath.Join(dir, "logs.jsonl"), filepath.Join(dir, "traces.jsonl")
}

// NewFolder creates dir if need be, and checks that its files can be written.
func NewFolder(dir string) (*Folder, error) {
	f := &Folder{created: missingDirs(dir)}
	if err := f.open(dir); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func missingDirs(dir string) (missing []string) {
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

func (f *Folder) open(dir string) (err error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	logsPath, tracesPath := FolderFiles(dir)
	if f.logs, err = stage(logsPath); err != nil {
		return err
	}
	f.traces, err = stage(tracesPath)
	return err
}

// Send adds a line to each file.
func (f *Folder) Send(_ context.Context, p Payload) error {
	f.written = f.written || p.Logs != nil || p.Traces != nil
	if err := writeLine(f.logs, p.Logs); err != nil {
		return err
	}
	return writeLine(f.traces, p.Traces)
}

// Written reports whether any record or span has been sent.
func (f *Folder) Written() bool { return f.written }

// HasEarlierOutput reports whether Commit would replace any data.
func (f *Folder) HasEarlierOutput() bool { return f.logs.replacesData || f.traces.replacesData }

// Commit puts the files in place.
func (f *Folder) Commit() error {
	// Closing can reveal a failed write, and then neither file may replace its predecessor.
	if err := errors.Join(f.logs.Close(), f.traces.Close()); err != nil {
		return err
	}
	if err := f.logs.commit(); err != nil {
		return err
	}
	return f.traces.commit()
}

// Close removes whatever was not committed.
func (f *Folder) Close() error {
	err := errors.Join(f.logs.discard(), f.traces.discard())
	for _, dir := range f.created {
		_ = os.Remove(dir) // fails, as it should, for one that holds anything
	}
	return err
}

func (f *Folder) String() string {
	return f.traces.path + " and " + f.logs.path
}
