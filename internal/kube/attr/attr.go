// Package attr defines each attribute name once. docs/attributes.md is generated from the
// comments here, and a test fails if it is stale or if the output holds a name that is not listed.
package attr

//go:generate env UPDATE=1 go test -run TestReferenceIsCurrent .

// Log records, set by the receiver and the klog connector.
const (
	// string: the source file in the header.
	CodeFilePath = "code.file.path"
	// int: the line in that file.
	CodeLineNumber = "code.line.number"
	// int: the process id in the header.
	ProcessPID = "process.pid"
	// string: the base name of the file that was read.
	LogFileName = "log.file.name"
	// int: the number, from 1, of this part of a record that was too large for one.
	LogPart = "kube.log.part"
	// string: what a wrapper put before a line in no known format.
	LogPrefix = "kube.log.prefix"
	// int: a block's total time; its record also has the attributes of its root. On a step's event, the step's length.
	TraceDurationMS = "kube.trace.duration_ms"
	// string: an audit event's stage, such as `ResponseComplete`.
	AuditStage = "kube.audit.stage"
	// double: the latency on a line of the request log, or on a request's last audit event.
	RequestDurationMS = "kube.request.duration_ms"
)

// Spans, set by the receiver and the klog connector. A line about a request or a webhook has those that it gives.
const (
	// string: `root`, `nested`, `step`, `timeout` or `audit`. On every span.
	TraceItem = "kube.trace.item"
	// string: the name as printed. On every span.
	TraceName = "kube.trace.name"
	// int: the N of `Trace[N]`, on the root.
	TraceNumber = "kube.trace.number"
	// bool: true on every span of a block of which some part is missing or unreadable.
	TraceIncomplete = "kube.trace.incomplete"
	// string: where the time went: `queue`, `request`, `conversion`, `admission`, `storage`, `audit` or `response`.
	TracePhase = "kube.trace.phase"
	// string: the request's audit id.
	AuditID = "kube.audit.id"
	// string: the server's verb, such as `PUT`, `LIST`, `APPLY` or `CONNECT`.
	RequestVerb = "kube.request.verb"
	// string: `resource`, `namespace` or `cluster`.
	RequestScope = "kube.request.scope"
	// string: the HTTP method.
	HTTPRequestMethod = "http.request.method"
	// string: the decoded path, without its query.
	URLPath = "url.path"
	// string: the query, from an audit event or a line that prints the whole URI.
	URLQuery = "url.query"
	// int: the status, from an audit event or the request log. A block has none.
	HTTPResponseStatusCode = "http.response.status_code"
	// string: the user, from an audit event.
	UserName = "user.name"
	// string: the user whom that one impersonated, from an audit event.
	UserImpersonated = "kube.user.impersonated"
	// double: an audit event's `apiserver.latency.k8s.io/NAME` annotation, with `_` for `-`.
	LatencyMS = "kube.latency.NAME_ms"
	// string: the client's address. A client can choose it with `X-Forwarded-For`.
	ClientAddress = "client.address"
	// string: the client's user agent.
	UserAgentOriginal = "user_agent.original"
	// string: the HTTP version, such as `1.1` or `2`.
	NetworkProtocolVersion = "network.protocol.version"
	// string: the storage key, without the etcd root.
	StorageKey = "kube.storage.key"
	// string: `etcd`, on a call to it.
	DBSystemName = "db.system.name"
	// string: the webhook that was called. In an audit event, one whose call failed.
	WebhookName = "kube.webhook.name"
	// string: `timeout`, `canceled`, `etcd`, `conflict`, `webhook_denied`, `webhook_failed` or `_OTHER`. A span's status has the full text.
	ErrorType = "error.type"
)

// Spans and log records, set by the kube_request processor.
const (
	// string: the namespace that the request is about. `k8s.namespace.name` is the server's own.
	NamespaceName = "kube.namespace.name"
	// string: the object's name. A create's URL has none; its etcd call and its audit event do.
	ObjectName = "kube.object.name"
	// string: the API group. Absent for the core group, and where a storage key hides it.
	APIGroup = "kube.api.group"
	// string: the API version.
	APIVersion = "kube.api.version"
	// string: the resource, such as `leases`.
	APIResource = "kube.api.resource"
	// string: the subresource, such as `status`.
	APISubresource = "kube.api.subresource"
	// string: the Lease's name, or that of Endpoints or a ConfigMap that an election client locks.
	LeaseName = "kube.lease.name"
	// string: `node_heartbeat`, `apiserver_identity`, or else `leader_election`.
	LeasePurpose = "kube.lease.purpose"
	// string: the cause of the [known error](problems.md) that it quotes.
	ProblemCause = "kube.problem.cause"
	// string: that error's reason.
	ProblemReason = "kube.problem.reason"
	// string: the program in the user agent.
	UserAgentName = "user_agent.name"
	// string: that program's version.
	UserAgentVersion = "user_agent.version"
)

// The resource.
const (
	// string: what the user sets, or [the program that the log shows](inputs.md#which-program), or else `kube-apiserver`.
	ServiceName = "service.name"
	// string: the writer's pod, from a kubelet log path.
	K8sPodName = "k8s.pod.name"
	// string: that pod's namespace.
	K8sNamespaceName = "k8s.namespace.name"
	// string: its container.
	K8sContainerName = "k8s.container.name"
	// string: the writer that a line's prefix or a cloud export names, such as `node1 k3s`.
	LogSource = "kube.log.source"
)

// The kube_stall connector's spans, events and metrics. Those about a lease also have its namespace, name and purpose.
const (
	// string: `storage`, `webhook` or `unknown`. A webhook is named in `kube.webhook.name`.
	StallCause = "kube.stall.cause"
	// string: why that is the likely cause.
	StallEvidence = "kube.stall.evidence"
	// int: the stall's length.
	StallDurationMS = "kube.stall.duration_ms"
	// bool: true if the stall is known from time-out lines alone.
	StallEstimated = "kube.stall.estimated"
	// int: the requests that it hit.
	StallRequests = "kube.stall.requests"
	// int: those of them that failed.
	StallFailedRequests = "kube.stall.failed_requests"
	// string[]: the programs that it hit, or that asked for the lease; at most 32.
	StallClients = "kube.stall.clients"
	// string[]: the namespaces that it hit; at most 32.
	StallNamespaces = "kube.stall.namespaces"
	// string[]: the leases likely lost in it, as `NAMESPACE/NAME`; at most 32.
	StallLostLeases = "kube.stall.lost_leases"
	// string: the server, on each of its metric points, since Prometheus keeps little of the resource.
	StallServer = "kube.stall.server"
	// string: on kube.log.records, which of a server's logs: `apiserver` or `audit`.
	LogKind = "kube.log.kind"
	// string: on kube.audit.blind, what the audit log lacks: `leases`, `elections`, `renewals` or `reads`.
	AuditLacks = "kube.audit.lacks"
	// string: `delayed`, `at_risk` or `likely_lost`. In an incident's trace it can also be `lost`.
	LeaseVerdict = "kube.lease.verdict"
	// int: the lease's longest stretch without a good answer.
	LeaseUnansweredMS = "kube.lease.unanswered_ms"
	// string: when the incident began, in RFC 3339.
	IncidentStart = "kube.incident.start"
	// string: its id, which `klogtrace report` gives it too. An incident that goes on or grows worse is sent again with the same.
	IncidentID = "kube.incident.id"
	// string: the incident, its likely cause, or a step of its chain, in words.
	IncidentSays = "kube.incident.says"
	// string: on kube.incident.info, a small number that stays the same while the incident's id and cause may change.
	IncidentSlot = "kube.incident.slot"
	// string: on kube.incident.info, the first three leases that it lost.
	IncidentLostLeases = "kube.incident.lost_leases"
	// map[]: the writes that may have brought it about, with the keys that the report's JSON has.
	IncidentChanges = "kube.incident.changes"
	// string: on kube.etcd.slow_syncs, the member's node.
	EtcdMember = "kube.etcd.member"
	// string: when it ended.
	IncidentEnd = "kube.incident.end"
	// string: `minor`, `major` or `critical`.
	IncidentSeverity = "kube.incident.severity"
	// string: one of the [causes](problems.md).
	IncidentCause = "kube.incident.cause"
	// string: the kind of that cause, or empty.
	IncidentReason = "kube.incident.reason"
	// map[]: each with `kind` and `name`; at most 32.
	IncidentCulprits = "kube.incident.culprits"
	// string[]: the servers that felt it; at most 32.
	IncidentServers = "kube.incident.servers"
	// int: the requests that it hit.
	IncidentRequests = "kube.incident.requests"
	// int: those of them that failed.
	IncidentFailedRequests = "kube.incident.failed_requests"
	// map[]: each with `says` and, in `lines`, the start of its first line; at most 32.
	IncidentEvidence = "kube.incident.evidence"
	// string[]: what to do; at most 32.
	IncidentAdvice = "kube.incident.advice"
	// map[]: the worst hit, with the keys that the report's JSON has; at most 32.
	IncidentLeases = "kube.incident.leases"
)
