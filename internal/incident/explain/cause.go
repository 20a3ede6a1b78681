package explain

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/problem"
)

//go:generate env UPDATE=1 go test -run TestDocs .

const (
	causeStorage  = "storage"
	causeServer   = "server"
	causeWebhook  = "webhook"
	causeOverload = "overload"
	causeClient   = "client"
	causeNetwork  = "network"
)

// Cause is what an incident is put down to, if a symptom of one of its kinds is the root.
type Cause struct {
	// Name and Reason are its values in the JSON and in metrics.
	Name, Reason string
	// Words name it in a sentence. Meaning says in the docs what shows it.
	Words, Meaning string
	roots          kinds
	advise         func(root *symptom, read Witnesses) []string
}

// These go by more than the kind of their root.
var (
	crashed    = &Cause{causeServer, "server_crashed", "a server crashed", "Its own fatal line, panic or error exit", nil, adviseOnExit}
	crashLoop  = &Cause{causeServer, "server_crash_loop", "a server kept crashing", "Three starts or exits in a row, with no better reason", nil, adviseOnExit}
	silent     = &Cause{causeServer, "", "a server has fallen silent", "Live only: its audit log has stopped, and it is not back yet. With refused connections it is `server_down`", nil, adviseOnSilence}
	etcdExited = &Cause{causeStorage, "etcd_crash_loop", "an etcd member kept ending", "A member exited or was stopped three times in a row", nil, adviseOnExit}
)

// Causes lists those that symptoms show. The last is that of every other root.
var Causes = []*Cause{
	etcdExited, crashed, crashLoop, silent,
	{causeStorage, "etcd_slow_disk", "etcd's disk was slow", "A member logged syncs of over 1 s", kinds{detect.SlowSync}, adviseOnDisk},
	{causeStorage, "sql_slow", "kine's SQL database was slow", "kine's `Slow SQL` lines", kinds{detect.SlowSQL}, adviseOnSQL},
	{causeStorage, "etcd_no_space", "etcd is out of space", "etcd's own error or alarm", kinds{detect.NoSpace}, adviseOnSpace},
	{causeStorage, "etcd_leader_change", "etcd lost its leader", "A new leader within 10 s of the start, or etcd's errors that say so in a stall of 17 s at most", kinds{detect.LeaderChange}, adviseOnElection},
	{causeStorage, "etcd_unreachable", "one server could not reach etcd", "One server waited for storage while another served", kinds{detect.Unreachable}, adviseOnRoute},
	{causeStorage, "etcd_unavailable", "etcd was unavailable", "etcd had no leader, or served none of several servers, for over 10 s", kinds{detect.Unavailable}, adviseOnQuorum},
	{causeStorage, "", "storage (etcd)", "Requests spent most of their time in storage, or etcd, its client or a health probe logged errors", kinds{detect.StorageWait}, adviseOnStorage},
	{causeServer, "server_restart", "a server restarted", "Its start-up lines or requests, after earlier ones", kinds{detect.Restart}, adviseOnRestart},
	{causeServer, "server_frozen", "a server was frozen", "A hole in a busy audit log, with no start-up, after which requests fail at once because their clients have left", kinds{detect.Freeze}, adviseOnFreeze},
	{causeWebhook, "", "webhook", "Calls to one webhook kept failing, or writes spent their time in webhooks", webhook, adviseOnWebhook},
	{causeOverload, "", "overload", "One sender's flood of slow LISTs, or 429s and waits in Priority and Fairness", load, adviseOnLoad},
	{causeClient, "", "a client's own process or network", "A holder's requests stopped arriving, or only one client's were slow, while the server served others", kinds{detect.Silence, detect.SlowClient}, adviseOnClient},
	{causeNetwork, "clients_cut_off", "many clients were cut off at once", "Three nodes or more fell silent together, while the servers served others", kinds{detect.CutOff}, adviseOnNetwork},
	{"host", "host_stalled", "all that runs on one node was held up", "An etcd member hung, or was late with no slow sync, and the server beside it stopped too", kinds{detect.HostStall}, adviseOnHost},
	{"lease", "lease_overwritten", "a lease was overwritten", "One who did not hold it patched or deleted it just before the loss", kinds{detect.Overwrite}, adviseOnOverwrite},
	{evidence.Unknown, "", evidence.Unknown, "None of these", nil, adviseOnUnknown},
}

// StallCauses are the causes that one server's view can have. Any other is unknown there.
var StallCauses = []string{causeStorage, causeWebhook, evidence.Unknown}

var catalogued = sync.OnceValue(func() map[string]*Cause {
	byID := map[string]*Cause{}
	for _, p := range problem.All() {
		byID[p.ID] = &Cause{p.Cause, p.Reason, p.Title, p.Means, nil, adviseOnKnown}
	}
	return byID
})

// AllCauses adds those of the known errors. Several can have one name and reason.
func AllCauses() []*Cause {
	return slices.AppendSeq(slices.Clone(Causes), maps.Values(catalogued()))
}

func causeOf(root *symptom) *Cause {
	kind := root.Kind
	switch isLoop := root.Exits >= detect.HabitualStops; {
	case kind == detect.Known:
		return knownCause(root)
	case root.Gone:
		return silent
	case root.Exits == 0:
	case root.Writers[0].IsServer() && isLoop:
		return crashLoop
	case root.Writers[0].IsServer():
		return crashed
	case root.Writers[0].IsEtcd() && isLoop:
		return etcdExited
	case root.Writers[0].IsEtcd():
		kind = detect.StorageWait
	}
	if at := slices.IndexFunc(Causes, func(c *Cause) bool { return slices.Contains(c.roots, kind) }); at >= 0 {
		return Causes[at]
	}
	return Causes[len(Causes)-1]
}

// Diagnosis is the likely cause of an incident, and what to do about it.
type Diagnosis struct {
	Cause    *Cause
	Culprits []detect.Culprit
	Evidence []evidence.Claim
	Advice   []string
}

// Label names the cause and its culprits in a sentence.
func (d *Diagnosis) Label() string {
	names := plaintext.Some(pick.Names(d.Culprits, func(c detect.Culprit) string { return c.Name }), 3)
	switch {
	case names == "":
		return d.Cause.Words
	case d.Cause.Name == causeWebhook:
		return d.Cause.Words + " " + names
	default:
		return d.Cause.Words + " (" + names + ")"
	}
}

// BlamesClient reports that cause.
func (d *Diagnosis) BlamesClient() bool {
	return d.Cause.Name == causeClient
}

// StallCause is the cause as a stall has it.
func (d *Diagnosis) StallCause() string {
	if slices.Contains(StallCauses, d.Cause.Name) {
		return d.Cause.Name
	}
	return evidence.Unknown
}

// Webhook is the one at fault, if there is one.
func (d *Diagnosis) Webhook() string {
	if len(d.Culprits) == 0 || d.Culprits[0].Kind != detect.WebhookCulprit {
		return ""
	}
	return d.Culprits[0].Name
}

// Reasons returns the claims as a stall has them: phrases, with no lines.
func (d *Diagnosis) Reasons() []string {
	phrases := []string{}
	for _, c := range d.Evidence {
		phrases = append(phrases, strings.TrimSuffix(c.Says, "."))
	}
	return phrases
}
