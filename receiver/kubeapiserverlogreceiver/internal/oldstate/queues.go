package oldstate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"go.etcd.io/bbolt"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/xpdata/request"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/delivery"
)

// SendSpans passes each batch that waits for Jaeger or Tempo to send, until that fails.
func SendSpans(dir string, logger *zap.Logger, send func(build func() ptrace.Traces) error) {
	for _, name := range []string{"exporter_otlp_http_jaeger_traces", "exporter_otlp_http_tempo_traces"} {
		sendQueue(filepath.Join(dir, name), logger, send, func(value []byte) (ptrace.Traces, error) {
			_, traces, err := request.UnmarshalTraces(value)
			if err == nil {
				cleanSpans(traces)
			}
			return traces, err
		})
	}
}

// SendLogs is the same for Loki and Kafka.
func SendLogs(dir string, logger *zap.Logger, keepObjects bool, send func(build func() plog.Logs) error) {
	for _, name := range []string{"exporter_otlp_http_loki_logs", "exporter_kafka__logs"} {
		sendQueue(filepath.Join(dir, name), logger, send, func(value []byte) (plog.Logs, error) {
			_, logs, err := request.UnmarshalLogs(value)
			if err == nil {
				cleanRecords(logs, keepObjects)
			}
			return logs, err
		})
	}
}

// sendQueue removes the file once all of it is sent. A restart before that sends it again from its start.
func sendQueue[T any](path string, logger *zap.Logger, send func(func() T) error, decode func([]byte) (T, error)) {
	var damage error
	err := view(path, func(bucket *bbolt.Bucket) error {
		keys := batchKeys(bucket)
		logger.Info("Sending what waited in an exporter's queue", zap.String("path", path), zap.Int("batches", len(keys)))
		for _, key := range keys {
			value := bytes.Clone(bucket.Get(strconv.AppendUint(nil, key, 10)))
			build, err := delivery.Decode(value, decode)
			if err != nil {
				damage = fmt.Errorf("batch %d: %w", key, err)
				continue
			}
			if err := send(build); err != nil {
				return err
			}
		}
		return damage
	})
	if err == nil {
		err = os.Remove(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, context.Canceled) {
		logger.Warn("An exporter's queue is in use or damaged, and is left in place", zap.String("path", path), zap.Error(err))
	}
}

// batchKeys returns them in order. A batch's key is its number, and is deleted when the batch has been sent.
func batchKeys(bucket *bbolt.Bucket) (keys []uint64) {
	cursor := bucket.Cursor()
	for key, _ := cursor.First(); key != nil; key, _ = cursor.Next() {
		if number, err := strconv.ParseUint(string(key), 10, 64); err == nil {
			keys = append(keys, number)
		}
	}
	slices.Sort(keys)
	return keys
}
