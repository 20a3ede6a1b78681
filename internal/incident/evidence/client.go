package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Client tells the replicas of a program apart, as far as a log can.
type Client struct {
	Program, Address string
	// Beside is the server on whose own machine it runs. Every such client has the same address.
	Beside *Writer
}

// At returns the client as that server saw it.
func (c Client) At(server *Writer) Client {
	if IsLoopback(c.Address) {
		c.Beside = server
	}
	return c
}

// IsLoopback reports the address by which a machine reaches itself.
func IsLoopback(address string) bool {
	return address == "127.0.0.1" || address == "::1"
}

// Clone returns a copy that shares no text.
func (c Client) Clone() Client {
	return Client{strings.Clone(c.Program), strings.Clone(c.Address), c.Beside}
}

func (c Client) String() string {
	switch {
	case c.Beside != nil && c.Beside.Node != "":
		return c.Program + " on " + c.Beside.Label()
	case c.Address == "":
		return c.Program
	default:
		return c.Program + " at " + c.Address
	}
}

// anyonesPrograms are names that a build tool or a library gives to many programs.
var anyonesPrograms = []string{"manager", "controller", "operator", "main", "app", "server", "Go-http-client", "OpenAPI-Generator", "okhttp", "python-requests", "curl"}

// Client names the program that asked, with what tells it from others of that name: its user, or else its address.
func (r *Request) Client() string {
	if r.IsInternal() {
		return "kube-apiserver (internal)"
	}
	name := cmp.Or(apipath.ProgramOf(r.UserAgent), Unknown)
	account, isAccount := strings.CutPrefix(r.User, "system:serviceaccount:")
	switch {
	case strings.Contains(r.UserAgent, "/system:serviceaccount:"): // as the controller manager writes it
		return name + " (" + r.UserAgent[strings.LastIndexByte(r.UserAgent, ':')+1:] + ")"
	case isAccount:
		return name + " (" + strings.Replace(account, ":", "/", 1) + ")"
	case r.User != "" && r.User != name && !strings.HasPrefix(r.User, "system:"):
		return name + " (" + r.User + ")"
	case slices.Contains(anyonesPrograms, name):
		return r.Process().String()
	default:
		return name
	}
}

// Process is the replica that asked.
func (r *Request) Process() Client {
	return Client{Program: apipath.ProgramOf(r.UserAgent), Address: r.Address}.At(r.Writer)
}

// Sender is who answers for the request: its user, or else its program.
func (r *Request) Sender() string {
	if r.User != "" {
		return r.User
	}
	return r.Client()
}

// Caller tells one loop of requests from another, as far as the log can.
type Caller struct {
	userAgent, address, object string
	beside                     *Writer
}

// Caller returns the request's.
func (r *Request) Caller() Caller {
	c := Caller{userAgent: r.UserAgent, address: r.Address, beside: r.Process().Beside}
	switch {
	case r.IsInternal():
		c.object = "the server itself"
	case r.Target.IsLease() && (r.Estimated() || r.Target.Namespace == apipath.NodeLeaseNamespace):
		// Kubelets behind one proxy differ only in their lease, and so do all clients in a time-out line.
		c.object = r.Target.FullName()
	case c == Caller{} && !r.Estimated(): // up to 1.15 a block names no client
		c.object = r.Target.Resource + "/" + r.Target.Name
	}
	return c
}
