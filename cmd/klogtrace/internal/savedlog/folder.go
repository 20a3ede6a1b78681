package savedlog

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
)

// OpenAll is Open for an argument that may be a folder. The rotated files of a log in it come oldest first.
func OpenAll(name string, stdin io.Reader) ([]*Log, error) {
	paths := []string{name}
	if info, err := os.Stat(name); name != "-" && err == nil && info.IsDir() {
		if paths, err = filesIn(name); err != nil {
			return nil, err
		}
	}
	var logs []*Log
	for _, path := range paths {
		log, err := Open(path, stdin)
		if err != nil {
			return logs, err
		}
		logs = append(logs, log)
	}
	return logs, nil
}

// filesIn follows links to files, as kubelet makes them, but leaves out pipes and devices, which could block.
func filesIn(folder string) (paths []string, err error) {
	err = filepath.WalkDir(folder+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
		return err
	})
	if err == nil && len(paths) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no file", folder)
	}
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(cmp.Compare(logfile.LiveName(a), logfile.LiveName(b)), logfile.CompareAge(a, b))
	})
	return paths, err
}
