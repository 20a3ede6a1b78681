package explain

import (
	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// UsualAdvice is that of an incident for which every log was read, and whose culprit is NAME.
func (c *Cause) UsualAdvice() []string {
	root := &symptom{Server: new(evidence.Writer), Culprits: []detect.Culprit{{Kind: detect.ClientCulprit, Name: "NAME"}}, Gaps: []*gap{{}}}
	return c.advise(root, Witnesses{Audit: true, Etcd: true, ServerLog: true, Blocks: true})
}
