// Package oldstate reads what the shipped configurations of release 0.1 left in their state folder.
// They kept it through contrib's file_storage: one bbolt file for each component, with one bucket.
package oldstate

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
)

// lockWait is how long a file is waited for. A component that still uses it never lets go.
const lockWait = 100 * time.Millisecond

// view does nothing if there is no such file. It writes nothing, so it works on a full disk.
func view(path string, read func(*bbolt.Bucket) error) error {
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: lockWait})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("open %s: %w", path, err)
	}
	defer db.Close()
	return db.View(func(tx *bbolt.Tx) error {
		if bucket := tx.Bucket([]byte("default")); bucket != nil {
			return read(bucket)
		}
		return nil
	})
}

// AgentOffsets returns how far the Kafka agent's three file_log receivers had read, as one list of fileconsumer's, or nil.
func AgentOffsets(dir string) (offsets []byte, err error) {
	if dir == "" {
		return nil, nil
	}
	for _, name := range []string{"receiver_filelog_", "receiver_filelog_others", "receiver_filelog_audit"} {
		err = errors.Join(err, view(filepath.Join(dir, name), func(bucket *bbolt.Bucket) error {
			// Protobuf messages that follow each other are one, with their lists joined.
			offsets = append(offsets, bucket.Get([]byte("file_input.knownFiles"))...)
			return nil
		}))
	}
	return offsets, err
}
