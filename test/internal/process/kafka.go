package process

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
)

// KafkaTopic is the one that config/ names.
const KafkaTopic = "kube-apiserver-logs"

// These are for a gateway and an agent. kfake hangs up on a greeting that is newer than itself, where a broker would answer with its own version.
const (
	OlderKafkaReceivers = "yaml:receivers: {kafka: &older {protocol_version: 3.9.0}, kafka/analysis: *older}"
	OlderKafkaExporter  = "yaml:exporters::kafka::protocol_version: 3.9.0"
)

// StartKafka returns the address of a kfake broker, which runs until its test ends.
func StartKafka(tb testing.TB, partitions int32) string {
	tb.Helper()
	kafka, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions, KafkaTopic))
	require.NoError(tb, err)
	tb.Cleanup(kafka.Close)
	return kafka.ListenAddrs()[0]
}
