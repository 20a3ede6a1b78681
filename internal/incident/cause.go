package incident

import (
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

//go:generate env UPDATE=1 go test -run TestDocsListEveryCause .

const (
	causeStorage  = "storage"
	causeServer   = "server"
	causeWebhook  = "webhook"
	causeOverload = "overload"
	causeClient   = "client"
)

// Cause is a kind of fault, and one way to tell it.
type Cause struct {
	// Name and Reason are its values in the JSON and in metrics.
	Name, Reason string
	// Words name it in a sentence. Meaning says in the docs what shows it.
	Words, Meaning string
	// fits returns what shows that the incident has this cause, or nil.
	fits func(*scene) *Diagnosis
}

// Causes is the one list of causes, in the order in which they are tried: what a component says of itself comes before what is inferred.
var Causes = []*Cause{
	{causeClient, "", "a client's own process or network", "A holder's requests stopped arriving, or only one client's were slow, while the server served others", fitsClient},
	{causeStorage, "etcd_no_space", "etcd is out of space", "etcd's own error or alarm", fitsNoSpace},
	{causeWebhook, "", "webhook", "Calls to one webhook kept failing, or only writes were slow and their time went into webhooks", fitsWebhook},
	{causeStorage, "sql_slow", "kine's SQL database was slow", "kine's `Slow SQL` lines", fitsSlowSQL},
	{causeStorage, "etcd_slow_disk", "etcd's disk was slow", "A member logged syncs of over 1 s, and they fill a tenth of the incident or more points to storage", fitsSlowDisk},
	{causeServer, "server_restart", "a server restarted", "Its start-up lines or requests, after earlier ones", fitsRestart},
	{causeServer, "server_frozen", "a server was frozen", "A hole in a busy audit log, with no start-up, after which requests fail at once because their clients have left", fitsFrozen},
	{causeStorage, "etcd_leader_change", "etcd lost its leader", "A new leader within 10 s of the start, or without etcd's log, its errors that say so in an incident of 17 s at most", fitsLeaderChange},
	{causeOverload, "", "overload", "Mostly 429s or waiting in Priority and Fairness, or a flood of slow LISTs from one sender, while the server still served", fitsOverload},
	{causeStorage, "etcd_unreachable", "one server could not reach etcd", "One server waited for storage while another served, and did not", fitsUnreachable},
	{causeStorage, "etcd_unavailable", "etcd was unavailable", "etcd had no leader for over 10 s, or served none of several servers for that long", fitsUnavailable},
	{causeStorage, "", "storage (etcd)", "A quarter of the requests spent most of their time in storage, or etcd, its client or a health probe logged errors", fitsStorage},
	{Unknown, "", Unknown, "None of these", fitsAnything},
}

// StallCauses are the causes that one server's view can have. Any other is Unknown there.
var StallCauses = []string{causeStorage, causeWebhook, Unknown}

// Kinds of culprit.
const (
	EtcdMemberCulprit = "etcd_member"
	ServerCulprit     = "server"
	WebhookCulprit    = "webhook"
	ClientCulprit     = "client"
	NodeCulprit       = "node"
)

// Culprit is who or what caused an incident.
type Culprit struct {
	Kind, Name string
}

// Diagnosis is the likely cause of an incident, and what to do about it.
type Diagnosis struct {
	Cause    *Cause
	Culprits []Culprit
	Evidence []Claim
	Advice   []string
}

// Label names the cause and its culprits in a sentence.
func (d *Diagnosis) Label() string {
	names := plaintext.Some(distinct(d.Culprits, func(c Culprit) string { return c.Name }), 3)
	switch {
	case names == "":
		return d.Cause.Words
	case d.Cause.Name == causeWebhook:
		return d.Cause.Words + " " + names
	default:
		return d.Cause.Words + " (" + names + ")"
	}
}

// StallCause is the cause as a stall has it.
func (d *Diagnosis) StallCause() string {
	if slices.Contains(StallCauses, d.Cause.Name) {
		return d.Cause.Name
	}
	return Unknown
}

// Webhook is the one at fault, if there is one.
func (d *Diagnosis) Webhook() string {
	if len(d.Culprits) == 0 || d.Culprits[0].Kind != WebhookCulprit {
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

func (c *cluster) diagnose(i *Incident) {
	i.tidy()
	s := c.sceneOf(i)
	for _, cause := range Causes {
		if d := cause.fits(s); d != nil {
			i.Diagnosis = *d
			i.Cause = cause
			return
		}
	}
}
