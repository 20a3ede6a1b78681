package incident_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAdvisedDeadlineOutlastsTheFault(t *testing.T) {
	for took, want := range map[time.Duration]string{
		16 * second:    "--leader-elect-renew-deadline=20s --leader-elect-lease-duration=30s",
		16*second + ms: "--leader-elect-renew-deadline=25s --leader-elect-lease-duration=38s",
	} {
		found := analyse(etcdLine(took, "slow fdatasync", `,"took":"`+took.String()+`"`), gaveUpAt(12*second))
		require.Len(t, found, 1)
		assert.Contains(t, found[0].Advice[len(found[0].Advice)-1], want)
	}
}
