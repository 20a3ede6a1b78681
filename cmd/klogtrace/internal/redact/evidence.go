// Package redact gives pseudonyms to the names in evidence. It does so before the analysis, which then cannot put a real one in a sentence.
package redact

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// maxBytes bounds the names that get a pseudonym of their own, each of which takes nameBytes beside its text. Later ones share one for each kind.
const maxBytes, nameBytes = 24 << 20, 100

// Redactor numbers names as they come, since a hash of a short name can be undone by trying.
type Redactor struct {
	pseudonyms map[string]string
	counts     map[string]int
	bytes      int
	ranOut     bool
}

// New returns a Redactor that knows no name.
func New() *Redactor {
	return &Redactor{pseudonyms: map[string]string{}, counts: map[string]int{}}
}

// name returns the one pseudonym of a name, whatever kinds it is met as.
func (r *Redactor) name(kind, name string) string {
	if name == "" || isOwnName(name) {
		return name
	}
	if pseudonym, ok := r.pseudonyms[name]; ok {
		return pseudonym
	}
	if r.bytes >= maxBytes {
		r.ranOut = true
		return kind + "-others"
	}
	r.bytes += nameBytes + len(name)
	r.counts[kind]++
	pseudonym := kind + "-" + strconv.Itoa(r.counts[kind])
	r.pseudonyms[strings.Clone(name)] = pseudonym
	return pseudonym
}

// RanOut reports whether some names had to share a pseudonym.
func (r *Redactor) RanOut() bool {
	return r.ranOut
}

// word is name for what is most often one of Kubernetes' own words, but can be anything.
func (r *Redactor) word(kind, word string) string {
	if isPlain(word) {
		return word
	}
	return r.name(kind, word)
}

// File returns a path's pseudonym.
func (r *Redactor) File(path string) string {
	return r.name("file", path)
}

// Log is File with the program that wrote it, as in file-2.etcd. It takes a batch whose source has its pseudonyms.
func (r *Redactor) Log(path string, b *evidence.Batch) string {
	if path == "" || b.Source.Program == "" {
		return r.File(path)
	}
	return r.File(path) + "." + b.Source.Program
}

// Lease returns the pseudonym of [NAMESPACE/]NAME.
func (r *Redactor) Lease(name string) string {
	namespace, short, isFull := strings.Cut(name, "/")
	if !isFull {
		return r.name("lease", name)
	}
	return r.target(apipath.Lease(namespace, short)).FullName()
}

// Deadlines returns the same settings for the leases' pseudonyms.
func (r *Redactor) Deadlines(d lease.Deadlines) lease.Deadlines {
	byLease := d.ByLease
	d.ByLease = map[string]time.Duration{}
	for _, fullName := range slices.Sorted(maps.Keys(byLease)) {
		d.ByLease[r.Lease(fullName)] = byLease[fullName]
	}
	return d
}

// Evidence replaces the names in e. Quoted lines are left for Claims and Detail.
func (r *Redactor) Evidence(e *evidence.Batch) {
	s := &e.Source
	s.Node, s.Cluster = r.name("node", s.Node), r.name("cluster", s.Cluster)
	s.Name, s.Title, s.Program = r.name("file", s.Name), r.name("file", s.Title), r.name("client", s.Program)
	for _, request := range slices.Concat(e.Requests, e.Ordinary) {
		r.request(request)
		request.Line.File, request.Proof.File = r.Log(request.Line.File, e), r.Log(request.Proof.File, e)
		for i := range request.Lines {
			request.Lines[i].File = r.Log(request.Lines[i].File, e)
		}
	}
	for _, sign := range e.Signs {
		sign.Line.File, sign.Lease, sign.Member = r.Log(sign.Line.File, e), r.target(sign.Lease), r.name("member", sign.Member)
		sign.Name, sign.Error = r.subject(sign), r.Text(sign.Error)
		if c := sign.Change; c != nil {
			c.User, c.Target = r.user(c.User), r.target(c.Target)
		}
	}
	for i := range e.Errors {
		e.Errors[i].File = r.Log(e.Errors[i].File, e)
	}
	for i := range e.Pulses {
		p := &e.Pulses[i]
		p.Line.File, p.Lease, p.Author = r.Log(p.Line.File, e), r.target(p.Lease), r.user(p.Author)
		p.Client = evidence.Client{Program: r.name("client", p.Client.Program), Address: r.address(p.Client.Address)}
	}
}

func (r *Redactor) subject(sign *evidence.Sign) string {
	if sign.Kind == evidence.LeaseEdited || strings.HasPrefix(sign.Name, "system:") {
		return r.user(sign.Name)
	}
	return r.word(subjectOf(sign.Kind), sign.Name)
}

func subjectOf(kind evidence.SignKind) string {
	switch kind {
	case evidence.LeaderLost, evidence.LeaderElected:
		return "member"
	case evidence.KnownError:
		return "name"
	case evidence.APIUnavailable:
		return "group"
	default:
		return "webhook"
	}
}

func (r *Redactor) request(q *evidence.Request) {
	q.Target, q.Method = r.target(q.Target), r.word("method", q.Method)
	q.User, q.UserAgent, q.Address = r.user(q.User), r.userAgent(q.UserAgent), r.address(q.Address)
	q.Webhook = r.name("webhook", q.Webhook)
	q.Name, q.Failure = r.Text(q.Name), r.Text(q.Failure)
}

// address keeps the one that is the same on every machine, since it says that a client runs beside its server.
func (r *Redactor) address(address string) string {
	if evidence.IsLoopback(address) {
		return address
	}
	return r.name("address", address)
}

func (r *Redactor) target(t apipath.Target) apipath.Target {
	kind := "object"
	switch {
	case t.Resource == "nodes" || t.Namespace == apipath.NodeLeaseNamespace:
		kind = "node"
	case t.IsLease():
		kind = "lease"
	}
	name := r.name(kind, t.Name)
	if t.IsLease() && t.LeasePurpose() == apipath.APIServerIdentity {
		// Only its shape tells such a lease. Its letters are a hash of the host's name, and so they go.
		digits := strings.Map(func(c rune) rune { return 'a' + c - '0' }, name[strings.LastIndexByte(name, '-')+1:])
		name = "apiserver-" + (strings.Repeat("z", 26) + digits)[len(digits):]
	}
	return apipath.Target{
		Group: r.word("group", t.Group), Version: r.word("version", t.Version), Resource: r.word("resource", t.Resource),
		Subresource: r.word("resource", t.Subresource), Namespace: r.name("namespace", t.Namespace), Name: name,
	}
}

func (r *Redactor) user(user string) string {
	switch parts := strings.Split(user, ":"); {
	case len(parts) == 4 && strings.HasPrefix(user, "system:serviceaccount:"):
		return "system:serviceaccount:" + r.name("namespace", parts[2]) + ":" + r.name("user", parts[3])
	case len(parts) == 3 && strings.HasPrefix(user, "system:node:"):
		return "system:node:" + r.name("node", parts[2])
	case len(parts) == 2 && parts[0] == "system":
		return "system:" + r.name("user", parts[1])
	default:
		return r.name("user", user)
	}
}

// userAgent keeps only what the analysis reads in one.
func (r *Redactor) userAgent(agent string) string {
	program := r.name("client", apipath.ProgramOf(agent))
	if _, account, ok := strings.Cut(agent, "/system:serviceaccount:"); ok {
		return program + "/" + r.user("system:serviceaccount:"+account)
	}
	if apipath.IsElector(agent) {
		return program + "/leader-election"
	}
	return program
}

// Claims redacts the lines that they cite.
func (r *Redactor) Claims(claims []evidence.Claim) {
	for i := range claims {
		r.Claim(&claims[i])
	}
}

// Claim does the same for one.
func (r *Redactor) Claim(claim *evidence.Claim) {
	claim.Lines = slices.Clone(claim.Lines) // two claims can share theirs
	for n := range claim.Lines {
		claim.Lines[n].Text = r.Text(claim.Lines[n].Text)
	}
}

// Detail redacts a request's spans and lines.
func (r *Redactor) Detail(q *evidence.Request) {
	for i := range q.Lines {
		q.Lines[i].Text = r.Text(q.Lines[i].Text)
	}
	for i := range q.Totals {
		q.Totals[i].Name = r.Text(strings.ReplaceAll(q.Totals[i].Name, "_", "-"))
	}
	for i := range q.Spans {
		q.Spans[i].Name, q.Spans[i].Failure = r.Text(q.Spans[i].Name), r.Text(q.Spans[i].Failure)
	}
}
