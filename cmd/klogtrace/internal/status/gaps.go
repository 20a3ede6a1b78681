package status

import (
	"encoding/json"
	"io"
	"regexp"
)

// GapsKind tells a Gaps from Kubernetes' objects.
const GapsKind = "KlogtraceCollection"

// Gaps is what "klogtrace collect" could not get, as its archives hold it. Each sentence has the reason, and the way to get it.
type Gaps struct {
	Kind string `json:"kind"`
	// Missing could hide an incident. Lacking would only have said more.
	Missing []string `json:"missing"`
	Lacking []string `json:"lacking"`
}

var gapsStart = regexp.MustCompile(`\A\s*\{\s*"kind":\s*"` + GapsKind + `"`)

// StartsGaps reports whether a text is one.
func StartsGaps(head []byte) bool {
	return gapsStart.Match(head)
}

// ReadGaps adds those of one archive.
func (o *Objects) ReadGaps(r io.Reader) error {
	var read Gaps
	err := json.NewDecoder(io.LimitReader(r, 1<<20)).Decode(&read)
	o.Gaps.Missing, o.Gaps.Lacking = append(o.Gaps.Missing, read.Missing...), append(o.Gaps.Lacking, read.Lacking...)
	return err
}
