package kubestallconnector

import (
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/refusal"
)

const (
	// maxUnsent bounds the findings that wait for a pipeline. Past it the oldest are dropped.
	maxUnsent = 1024
	// A batch ends at maxRecords records or maxMeters resources. That keeps it under gRPC's 4 MB, though an incident's record can have 64 KB.
	maxRecords, maxMeters = 50, 200
)

// outbox holds the findings that one pipeline has yet to take.
type outbox struct {
	what   string
	logger *zap.Logger
	unsent []finding
}

// offer passes on what is unsent and then the new findings, in batches. It returns how many it gave up.
func (box *outbox) offer(found []finding, consume func([]finding) error) (dropped int) {
	box.unsent = append(box.unsent, found...)
	for len(box.unsent) > 0 {
		batch := firstBatch(box.unsent)
		err := consume(batch)
		if err != nil && !refusal.IsFinal(err) {
			excess := max(len(box.unsent)-maxUnsent, 0)
			box.logger.Warn("The pipeline refused "+box.what+"; they will be offered again", zap.Int("oldest_dropped", excess), zap.Error(err))
			box.unsent = box.unsent[excess:]
			return dropped + excess
		}
		if err != nil {
			box.logger.Error("The pipeline refused "+box.what+" for good; they are dropped", zap.Error(err))
			dropped += len(batch)
		}
		box.unsent = box.unsent[len(batch):]
	}
	box.unsent = nil
	return dropped
}

func firstBatch(findings []finding) []finding {
	n := 0
	for records := 0; n < len(findings) && records < maxRecords; n++ {
		records += 1 + len(findings[n].leases)
	}
	return findings[:n]
}
