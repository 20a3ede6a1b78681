package klogconnector

import (
	"hash/maphash"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// share is all that one request has of one resource.
// A processor that joins requests gives it other neighbours at each try, so it is decoded, and known again, by itself.
type share struct {
	resourceKey string
	groups      []plog.ResourceLogs
	// hash is zero until id is called. Few shares are refused, so few need it.
	hash shareID
}

// shareID is a hash of a share's content. Zero stands for no share.
type shareID uint64

var shareSeed = maphash.MakeSeed()

// sharesOf returns them in the order of their first groups.
func sharesOf(logs plog.Logs) []*share {
	shares := make([]*share, 0, logs.ResourceLogs().Len())
	byKey := make(map[string]*share, logs.ResourceLogs().Len())
	for _, group := range logs.ResourceLogs().All() {
		key := telemetry.ResourceKey(group.Resource())
		s := byKey[key]
		if s == nil {
			s = &share{resourceKey: key}
			byKey[key], shares = s, append(shares, s)
		}
		s.groups = append(s.groups, group)
	}
	return shares
}

// id hashes the encoded share, so that a difference in any field tells two apart.
func (s *share) id() shareID {
	if s.hash != 0 {
		return s.hash
	}
	alone := plog.NewLogs()
	for _, group := range s.groups {
		group.CopyTo(alone.ResourceLogs().AppendEmpty())
	}
	encoded, _ := new(plog.ProtoMarshaler).MarshalLogs(alone) // encoding to memory cannot fail
	s.hash = shareID(maphash.Bytes(shareSeed, encoded))
	return s.hash
}
