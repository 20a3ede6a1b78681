package decode_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestHowLongBeforeItsTimeOutABlockCanHaveBeenPrinted(t *testing.T) {
	const (
		id                 = "00000000-0000-4000-8000-000000000001"
		object, collection = "/api/v1/namespaces/a/configmaps/c", "/api/v1/namespaces/a/configmaps"
		took, elapsed      = time.Second, 5 * time.Millisecond
	)
	for _, c := range []struct {
		path      string
		isAborted bool
		longest   time.Duration
	}{
		{object, false, 250 * time.Millisecond},
		{"/readyz", false, 250 * time.Millisecond},
		{collection, false, 20 * time.Millisecond},
		{collection, true, 250 * time.Millisecond},
	} {
		log := strings.Replace(logtest.Print(logtest.Request{Path: c.path, Took: took}), "client:", "audit-id:"+id+",client:", 1)
		if c.isAborted {
			log += logtest.Line(took, `timeout or abort while handling: method=PUT URI=%q audit-ID=%q`, c.path, id)
		}
		for before, want := range map[time.Duration]int{c.longest: 1, c.longest + time.Millisecond: 0} {
			line := logtest.Line(took+before+elapsed, `post-timeout activity - time-elapsed: %v, PUT %q result: <nil>`, elapsed, c.path)
			assert.Len(t, logtest.Decode(log+line).Items("timeout"), want, "%+v, %v before", c, before)
		}
	}
}
