package incident_test

import (
	"testing"
	"time"
)

func TestAStopInOrderIsMinor(t *testing.T) {
	stop := func(at time.Duration) string {
		return etcdLine(at, "received signal; shutting down", `,"signal":"terminated"`)
	}
	troubled := etcdErrors(5, 5*second, "too many requests")
	scenarios{
		"stopped 15 s before":  {logs(troubled, stop(-15*second)), "minor storage"},
		"stopped sooner":       {logs(troubled, stop(-15*second-ms)), "major storage"},
		"stopped 10 s into it": {logs(troubled, stop(10*second)), "minor storage"},
		"stopped later":        {logs(troubled, stop(10*second+ms)), "major storage"},
		"three minutes long":   {logs(etcdErrors(19, 10*second, "too many requests"), stop(0)), "minor storage"},
		"longer":               {logs(etcdErrors(182, second, "too many requests"), stop(0)), "major storage"},
		"full all the same":    {logs(etcdErrors(1, second, "no space"), stop(0)), "major etcd_no_space"},
	}.check(t)
}
