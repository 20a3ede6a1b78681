package apipath

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALockThatATerminalBrokeHasNoName(t *testing.T) {
	for _, broken := range []string{"kube-sched\nuler", "kube-sched │\n│ uler", "kube-sched││uler", "kube-sched\ruler"} {
		assert.False(t, IsName(broken), broken)
		assert.Equal(t, LeaseGroup+"|v1|a|leases|", show(ParseURL("/apis/"+LeaseGroup+"/v1/namespaces/a/leases/"+broken)), broken)
		assert.Equal(t, "|v1||endpoints|", show(ParseURL("/api/v1/namespaces/"+broken+"/endpoints/a")), broken)
		assert.Equal(t, LeaseGroup+"||a|leases|", show(ParseKey("/leases/a/"+broken, false)), broken)
	}
}
