package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestNoSubcommandShowsWhatWasPlanted(t *testing.T) {
	for seed := range uint64(3) {
		log := logtest.PlantedLog(seed, 15)
		commands := [][]string{{"convert", "--out", "-"}, {"convert", "--out", "-", "--steps", "events"}, {"requests"}, {"requests", "--format", "json"}}
		for format := range reportFormats {
			commands = append(commands, []string{"report", "--format", format})
		}
		for _, span := range logtest.Decode(log).Items("audit", "root") {
			commands = append(commands, []string{"show", span.TraceID})
		}
		for _, args := range commands {
			got := succeed(t, log, append(args, "-")...)
			require.Contains(t, got.out, "client", args)
			assert.NotContains(t, got.out+got.err, logtest.Planted, args)
		}
		assert.Contains(t, succeed(t, log, "convert", "--keep-objects", "--out", "-", "-").out, logtest.Planted)
	}
}
