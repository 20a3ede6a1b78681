package explain

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Witnesses says which logs were read for an incident's time. Advice asks for none of those.
type Witnesses struct {
	Audit, Etcd, ServerLog, Blocks bool
}

func witnessesOf(writers []*evidence.Writer, p evidence.Period) (read Witnesses) {
	for _, w := range writers {
		// A quiet log has no line for minutes, so it need only have begun.
		hasLog := !w.Logged.IsZero() && !w.Logged.Start.After(p.End)
		read.Audit = read.Audit || !w.Audited.IsZero() && w.Audited.Near(p, 0)
		read.Etcd = read.Etcd || hasLog && w.IsEtcd()
		read.ServerLog = read.ServerLog || hasLog && w.IsServer()
		read.Blocks = read.Blocks || hasLog && w.ShowsSlow || w.IsServer() && !w.MayHideBlocks()
	}
	return read
}

// unless returns the advice, if the log that it asks for was not read.
func unless(wasRead bool, advice string) []string {
	if wasRead {
		return nil
	}
	return []string{advice}
}

func culpritsOf(root *symptom) string {
	return plaintext.Some(pick.Names(root.Culprits, func(c detect.Culprit) string { return c.Name }), 3)
}

func adviseOnDisk(root *symptom, _ Witnesses) []string {
	return []string{
		"Check the disk of etcd on " + culpritsOf(root) + ": iostat -x 1, and etcd_disk_wal_fsync_duration_seconds, whose 99th percentile should stay under 10 ms.",
		"Give etcd a fast disk of its own, away from images and logs. Until then, etcdctl move-leader takes the lead off a slow member.",
	}
}

func adviseOnSQL(*symptom, Witnesses) []string {
	return []string{
		"Check the database's disk and size (for SQLite, state.db under /var/lib/rancher/k3s/server/db), and that kine's COMPACT lines keep up.",
		"If it stays slow, move the database to a faster disk, or use embedded etcd (--cluster-init).",
	}
}

func adviseOnSpace(*symptom, Witnesses) []string {
	return []string{
		"Free the space, in this order: etcdctl compact REVISION, etcdctl defrag --cluster, etcdctl alarm disarm.",
		"Find what filled it with apiserver_storage_objects. If that is legitimate, raise etcd's --quota-backend-bytes.",
	}
}

func adviseOnElection(*symptom, Witnesses) []string {
	return []string{
		"Find out why the leader went away: its restart count, dmesg for an OOM kill, and etcd_network_peer_round_trip_time_seconds.",
		"Before planned work on a leader, run etcdctl move-leader, which takes no election.",
	}
}

func adviseOnRoute(root *symptom, _ Witnesses) []string {
	return []string{
		"From " + culpritsOf(root) + ", test each address in its --etcd-servers with etcdctl endpoint health, and check its firewall, routes and conntrack table.",
		"If that list has only the local member, check that member. Have the load balancer probe /readyz, so that clients leave such a server.",
	}
}

func adviseOnQuorum(*symptom, Witnesses) []string {
	return []string{
		"See which members were away: etcdctl endpoint status --cluster, and etcd_server_has_leader. Most of them must be up and reach each other.",
		"Look for what those share: a host, a zone, a switch, or a snapshot that paused their machines.",
	}
}

func adviseOnStorage(_ *symptom, read Witnesses) []string {
	return append(
		unless(read.Etcd, "etcd's own log tells a slow disk from a lost leader. Add every member's: kubectl -n kube-system logs etcd-NODE, or journalctl -u etcd."),
		"For that time, look at etcd_disk_wal_fsync_duration_seconds, etcd_server_leader_changes_seen_total, and the CPU of etcd's machines.")
}

func adviseOnRestart(root *symptom, read Witnesses) []string {
	stay := "A controller that talks only to its own node's server loses its lease with it. Point it at the load balancer, or move the lead away first."
	if root.Planned {
		return []string{stay}
	}
	hasLastLines := !root.Server.Logged.IsZero() && root.Server.Logged.Start.Before(root.Start)
	return slices.Concat(
		[]string{"See why it stopped: its pod's Last State, and dmesg on " + culpritsOf(root) + " for an OOM kill."},
		unless(read.ServerLog && hasLastLines, "Its last lines may say why. Add them: kubectl -n kube-system logs --previous for its pod."),
		[]string{stay})
}

func adviseOnSilence(root *symptom, _ Witnesses) []string {
	return []string{
		"See whether " + culpritsOf(root) + " is up, and its server: crictl ps -a --name kube-apiserver, and curl -k https://127.0.0.1:6443/livez on that node.",
		"If it runs and does not answer, look for swapping, a paused machine, or a hung disk under --audit-log-path. If it answers, check the collector there.",
	}
}

func adviseOnExit(root *symptom, _ Witnesses) []string {
	return []string{
		"Start from the quoted line, and read the lines before it: kubectl -n kube-system logs --previous for its pod, or crictl logs on " + culpritsOf(root) + ".",
		"If it was told to stop, the kubelet's log says why: look for a failed probe, or a changed manifest.",
	}
}

func adviseOnFreeze(root *symptom, _ Witnesses) []string {
	return []string{
		"Look for what stopped the process on " + culpritsOf(root) + ": a paused or migrated machine, swapping (/proc/pressure/memory), or CPU steal and throttling.",
		"A hung disk under --audit-log-path does the same. Have the load balancer probe /readyz, so that clients leave such a server.",
	}
}

func adviseOnWebhook(root *symptom, _ Witnesses) []string {
	return []string{
		"Check the pods and endpoints behind " + cmp.Or(root.Subject, "the webhook that apiserver_admission_webhook_admission_duration_seconds shows to be slow") +
			". kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations -o yaml names its service.",
		"Keep leases and kube-system out of its rules, and lower its timeoutSeconds. With failurePolicy: Ignore, each write still waits that long.",
	}
}

func adviseOnLoad(root *symptom, read Witnesses) []string {
	isolate := "Give the sender a FlowSchema with a small priority level of its own, and send operators' lease requests to the leader-election level."
	if root.Subject != "" {
		return []string{"Slow down " + root.Subject + ": it should watch or use an informer, page its LISTs with limit, and back off at 429.", isolate}
	}
	return append(unless(read.Audit, "The audit log names who sent the most. Add each server's, from its --audit-log-path."),
		"apiserver_flowcontrol_rejected_requests_total shows which priority level was full.", isolate)
}

func adviseOnClient(root *symptom, _ Witnesses) []string {
	name := culpritsOf(root)
	switch {
	case root.Kind == detect.SlowClient:
		return []string{"Check the network and the CPU throttling of " + name + ", and any webhook that matches only its requests."}
	case root.Culprits[0].Kind == detect.NodeCulprit:
		return []string{"On " + name + ", read journalctl -u kubelet for that time, and check its network, memory and uptime."}
	case root.Gaps[0].Word.Text != "":
		return []string{"Check the network of " + name + ", its CPU throttling, and whether its machine was paused or swapping."}
	default:
		return []string{"See whether " + name + " was killed or evicted, in its pod's Last State and Events. If not, check its network and its CPU throttling."}
	}
}

func adviseOnHost(root *symptom, _ Witnesses) []string {
	return []string{"On " + culpritsOf(root) + ", look at CPU steal, /proc/pressure/cpu and /proc/pressure/memory for that time, and ask whether its machine was paused or migrated."}
}

func adviseOnOverwrite(root *symptom, _ Witnesses) []string {
	return []string{"Keep " + culpritsOf(root) + " away from leases: exclude them in what it syncs or restores, and take them out of its role."}
}

func adviseOnNetwork(*symptom, Witnesses) []string {
	return []string{
		"Look for what those nodes share: a zone, a subnet, a firewall rule, or the load balancer in front of the servers.",
		"From one of them, try curl -k https://ENDPOINT:6443/livez, with the address in its kubelet's kubeconfig.",
	}
}

func adviseOnUnknown(root *symptom, read Witnesses) []string {
	switch {
	case root.Kind == detect.Denials && root.Subject == http.StatusText(http.StatusUnauthorized):
		return []string{`Check the clients' certificates and tokens, and the clocks. The server says why after "Unable to authenticate the request".`}
	case root.Kind == detect.Exit && root.Exits > 0:
		return []string{"Start from the quoted line, and read the lines before it in the log of " + culpritsOf(root) + "."}
	case root.Kind == detect.Denials:
		return []string{"Read responseStatus.message in their audit events. It names the rule, the policy or the webhook that refused them."}
	case root.Kind == detect.Loop && root.Requests.Timed == 0:
		return append([]string{"A client that hangs up early causes these lines too."}, unless(read.Audit, "The audit log shows who sent the requests, and how long they took.")...)
	case root.Kind == detect.Loop:
		return []string{"Read responseStatus.message in their audit events. klogtrace requests --failed --by client shows who sends them."}
	}
	return slices.Concat(
		unless(read.Audit, "The audit log would show whether requests arrived, and where they waited. Add each server's, from its --audit-log-path."),
		unless(read.Etcd, "etcd's log would show whether storage was slow: kubectl -n kube-system logs etcd-NODE."),
		unless(read.Blocks, "From 1.31, --vmodule=trace=2 makes the server log each slow step."),
		[]string{"Look at the CPU, memory and network of the servers and the holders for that time."})
}
