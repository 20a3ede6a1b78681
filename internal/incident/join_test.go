package incident_test

import "testing"

func TestWhatIsOneFault(t *testing.T) {
	errors := etcdErrors(5, second, "too many requests")
	const disk, lone = "major etcd_slow_disk etcd_member", "minor etcd_slow_disk etcd_member"
	scenarios{
		"errors on two servers":     {logs(errors, errors), "major storage"},
		"errors 10 s after a fault": {logs(slowSyncAt(-12*second), errors), disk},
		"errors later":              {logs(slowSyncAt(-12*second-ms), errors), lone + "; major storage"},
		"a fault 2 s after errors":  {logs(errors, slowSyncAt(6*second)), disk},
		"a fault later":             {logs(errors, slowSyncAt(6*second+ms)), "major storage; " + lone},
	}.check(t)
}
