package incident

import (
	"fmt"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

func fitsStorage(i *Incident, signs []*Sign) *Diagnosis {
	inStorage := count(i.Requests, func(r *Request) bool { return r.Phase() == attr.PhaseStorage })
	errors := count(signs, func(s *Sign) bool { return s.Kind == EtcdError || s.Kind == EtcdCallExpired })
	// A read that fails prints no step, so only some of the requests can show it.
	if errors == 0 && inStorage*4 < max(len(i.Requests), 1) {
		return nil
	}
	var d Diagnosis
	if inStorage > 0 {
		d.Evidence = append(d.Evidence, fmt.Sprintf("%d of %d requests spent most of their time in storage", inStorage, len(i.Requests)))
	}
	if errors > 0 {
		d.Evidence = append(d.Evidence, plaintext.Count(errors, "error")+" from etcd or its client")
	}
	return &d
}
