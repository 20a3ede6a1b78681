package apipath

import (
	"net/http"
	"strings"
)

// Where Leases live.
const (
	LeaseGroup         = "coordination.k8s.io"
	NodeLeaseNamespace = "kube-node-lease"
)

// What a Lease is for.
const (
	NodeHeartbeat     = "node_heartbeat"
	APIServerIdentity = "apiserver_identity"
	LeaderElection    = "leader_election"
)

// Lease returns the target for a Lease. Its namespace may be unknown.
func Lease(namespace, name string) Target {
	return Target{Group: LeaseGroup, Resource: "leases", Namespace: namespace, Name: name}
}

// IsLease reports whether t is one named Lease.
func (t Target) IsLease() bool {
	return t.Name != "" && t.Resource == "leases" && t.Group == LeaseGroup
}

// FullName is NAMESPACE/NAME.
func (t Target) FullName() string {
	return t.Namespace + "/" + t.Name
}

// CanBeLock reports whether t is of a kind that election clients lock: a Lease, or before that Endpoints or a ConfigMap.
func (t Target) CanBeLock() bool {
	return t.IsLease() || t.Name != "" && t.Group == "" && (t.Resource == "endpoints" || t.Resource == "configmaps")
}

// withoutBrokenLock forgets a lock's name that was broken, which would otherwise count as a lock of its own.
func (t Target) withoutBrokenLock() Target {
	if !t.CanBeLock() {
		return t
	}
	if isBroken(t.Namespace) {
		t.Namespace, t.Name = "", ""
	} else if isBroken(t.Name) {
		t.Name = ""
	}
	return t
}

// IsLock reports whether t is a Lease, or an older kind of lock that an election client asks for.
func (t Target) IsLock(userAgent string) bool {
	return t.IsLease() || t.CanBeLock() && IsElector(userAgent)
}

// ProgramOf returns the program that a user agent names.
func ProgramOf(userAgent string) string {
	product, _, _ := strings.Cut(userAgent, " ")
	name, _, _ := strings.Cut(product, "/")
	return name
}

// IsElector reports whether the user agent is that of an election client, as client-go and controller-runtime set it.
func IsElector(userAgent string) bool {
	return strings.HasSuffix(userAgent, "/leader-election")
}

// LeasePurpose says what the Lease t is for.
func (t Target) LeasePurpose() string {
	switch {
	case t.Namespace == NodeLeaseNamespace:
		return NodeHeartbeat
	case (t.Namespace == "kube-system" || t.Namespace == "") && isIdentityName(t.Name):
		return APIServerIdentity
	default:
		return LeaderElection
	}
}

// isIdentityName matches "apiserver-" and a base32 hash. Up to 1.26 the name starts with "kube-".
func isIdentityName(name string) bool {
	const hashLen = 26
	hash, ok := strings.CutPrefix(strings.TrimPrefix(name, "kube-"), "apiserver-")
	return ok && len(hash) == hashLen && strings.Trim(hash, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// MayContend reports whether a request's client could be one that holds the lock t, or waits for it.
func (t Target) MayContend(userAgent string) bool {
	program := ProgramOf(userAgent)
	return t.IsLock(userAgent) && program != "kubectl" && program != "kubectl.exe"
}

// IsDenial reports a status that is about who asked, or what for, and not about the server's health.
func IsDenial(status int) bool {
	return status/100 == 4 && status != http.StatusTooManyRequests
}

// IsFailure reports whether a status says that the server turned a request away, or could not serve it.
// Any refusal keeps a holder from renewing, but an election expects that its lock is missing, or was just taken.
func IsFailure(status int, t Target, method, userAgent string) bool {
	switch {
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return true
	case status < http.StatusBadRequest, status == http.StatusNotFound, status == http.StatusConflict:
		return false
	default:
		return method != http.MethodDelete && t.MayContend(userAgent)
	}
}

// IsNamed reports whether a person who writes NAME or NAMESPACE/NAME means t.
func (t Target) IsNamed(name string) bool {
	return name == t.Name || name == t.FullName()
}
