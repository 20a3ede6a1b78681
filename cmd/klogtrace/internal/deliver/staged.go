package deliver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// stagedFile is written under a temporary name, beside the file whose place it is to take.
type stagedFile struct {
	*os.File
	path string
	// target is path with its links followed. It is empty if there is nothing to rename.
	target       string
	replacesData bool
}

func stage(path string) (*stagedFile, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return createBeside(path, path, 0o666)
	}
	earlier, err := os.Stat(path)
	if err == nil && earlier.Mode().IsRegular() {
		return stageOver(path, earlier)
	}
	// A pipe, a device or a link to nothing has no data to lose, and a rename would destroy it.
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &stagedFile{File: file, path: path}, nil
}

// stageOver respects what a rename would not: the earlier file's permissions, and a link to it.
func stageOver(path string, earlier fs.FileInfo) (*stagedFile, error) {
	writable, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer writable.Close()
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	f, err := createBeside(path, target, earlier.Mode().Perm())
	if err != nil {
		return nil, err
	}
	_ = f.Chmod(earlier.Mode().Perm()) // undoes the umask, where the file system has modes
	f.replacesData = earlier.Size() > 0
	return f, nil
}

// createBeside does without os.CreateTemp, whose files only their owner can read.
func createBeside(path, target string, mode fs.FileMode) (*stagedFile, error) {
	dir, name := filepath.Split(target)
	file, err := os.OpenFile(filepath.Join(dir, "."+name+"."+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fmt.Errorf("create a file beside %s: %w", target, errors.Unwrap(err))
	}
	return &stagedFile{File: file, path: path, target: target}, nil
}

// commit is for a file that is closed.
func (f *stagedFile) commit() error {
	if f.target == "" {
		return nil
	}
	if err := os.Rename(f.Name(), f.target); err != nil {
		return err
	}
	f.target = ""
	return nil
}

// discard does nothing after commit, or to a file that was never opened.
func (f *stagedFile) discard() error {
	if f == nil {
		return nil
	}
	_ = f.Close() // the content no longer matters
	if f.target == "" {
		return nil
	}
	return os.Remove(f.Name())
}
