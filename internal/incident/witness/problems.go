package witness

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/problem"
)

// longestQuote bounds, in characters, the error that a sign quotes.
const longestQuote = 300

// serverTag matches the names under which a journal or a log viewer has a server. A program that shows no name is taken for one too.
var serverTag = regexp.MustCompile(`apiserver|k3s|rke2|k0s|kubelite|hyperkube`)

// readProblem reports whether the record is an exit, or has a known error. elected is its sign as a client's line about its lease, if it is one.
func (r *reader) readProblem(record *taggedRecord, said string, elected *evidence.Sign) bool {
	speakers := r.speakers(elected)
	isExit := r.isExit(record, said)
	if isExit {
		quoted := strings.TrimSpace(said + " " + text(record.attrs, "err") + text(record.attrs, "error"))
		quoted, _, _ = strings.Cut(quoted, "\n")
		r.addSign(evidence.Sign{Fact: r.factOf(record), Kind: evidence.Exited, Error: strings.Clone(plaintext.Shorten(quoted, longestQuote))})
	}
	if isExit && r.Source.IsControlPlane() {
		speakers = append(speakers, problem.Exit)
	}
	return r.addProblem(record, record.body, elected, speakers...) || isExit
}

func (r *reader) speakers(elected *evidence.Sign) []problem.Speaker {
	switch program := r.Source.Program; {
	case elected.Kind == evidence.ElectorFailed:
		return []problem.Speaker{problem.Elector}
	case r.Source.IsServer(): // k3s has the others in its process, and a journal's kernel lines can pass for its own
		return []problem.Speaker{problem.Server, problem.Host}
	case r.Source.IsEtcd():
		return []problem.Speaker{problem.Etcd}
	case program == "kubelet":
		return []problem.Speaker{problem.Kubelet}
	case program == "kernel", program == "systemd":
		return []problem.Speaker{problem.Host}
	default:
		return nil
	}
}

// schedulerStopped is the error with which a scheduler that takes part in no election ends when it is told to stop.
const schedulerStopped = "finished without leader elect"

// isExit takes any program's word that it has lost an election, and any other end only of the control plane's.
func (r *reader) isExit(record *taggedRecord, said string) bool {
	isCrash := !record.hasSeverity && frame.StartsCrash(said) && !strings.HasPrefix(said, "SIGQUIT")
	if record.severity == "FATAL" || record.severity == "ERROR" || isCrash {
		if strings.Contains(record.body, "election lost") {
			return true
		}
	}
	// Without a header, only the last words of cobra and of Go's runtime are known.
	endsInError := !record.hasSeverity && strings.HasPrefix(said, "Error: ") || said == "command failed"
	if strings.Contains(record.body, schedulerStopped) {
		return false
	}
	return r.Source.IsControlPlane() && !r.mayBeAnother && (record.severity == "FATAL" || isCrash || endsInError)
}

func (r *reader) addProblem(record *taggedRecord, quoted string, elected *evidence.Sign, speakers ...problem.Speaker) bool {
	if len(speakers) == 0 {
		return false
	}
	found, ok := problem.Find(quoted, speakers...)
	if !ok || found.OnlyServers && !r.Source.IsServer() {
		return false
	}
	quote, name := found.Facts()
	sign := evidence.Sign{
		Fact: r.factOf(record), Kind: evidence.KnownError, Problem: found.ID, Lease: elected.Lease,
		Name: plaintext.Shorten(name, longestQuote), Error: plaintext.Shorten(quote, longestQuote),
	}
	copyTogether(&sign.Name, &sign.Error, &sign.Lease.Namespace, &sign.Lease.Name)
	r.addSign(sign)
	return true
}

// addError keeps a line of the control plane that no rule reads.
func (r *reader) addError(record *taggedRecord, said string) {
	if !r.keep.Errors || record.severity != "ERROR" || !r.Source.IsControlPlane() {
		return
	}
	source := text(record.attrs, attr.CodeFilePath)
	if line, ok := record.attrs.Get(attr.CodeLineNumber); ok {
		source += ":" + strconv.FormatInt(line.Int(), 10)
	}
	r.Errors = append(r.Errors, evidence.ErrorLine{Line: r.lentFact(record).Line, Source: source, Message: said})
}
