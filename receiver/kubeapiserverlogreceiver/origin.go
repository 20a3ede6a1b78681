package kubeapiserverlogreceiver

import (
	"path/filepath"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// origin is what spans and records say of their file.
type origin struct {
	spans, records pcommon.Resource
	name           string
}

// originOf leaves a pod's log as it is, since Loki indexes the pod's name.
func (c *Config) originOf(path string) origin {
	o := origin{
		spans: telemetry.FileResource(path, c.Resource), records: telemetry.FileResource(path, c.Resource),
		name: telemetry.ValidName(filepath.Base(path)),
	}
	attrs := o.records.Attributes()
	_, isPod := attrs.Get(attr.K8sPodName)
	_, isNamed := attrs.Get(attr.ServiceInstanceID)
	if c.OwnStreams && !isPod && !isNamed {
		attrs.PutStr(attr.ServiceInstanceID, shared.StreamName(c.Resource[attr.HostName], logfile.LiveName(o.name)))
	}
	return o
}
