package deliver

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DefaultTimeout bounds one try of one request.
const DefaultTimeout = 30 * time.Second

const (
	protocolProtobuf, protocolJSON = "http/protobuf", "http/json"
	compressionGzip                = "gzip"
)

// The words that Settings take. The first is the default.
var (
	Protocols    = []string{protocolProtobuf, protocolJSON}
	Compressions = []string{"none", compressionGzip}
)

// Settings say how to talk to an endpoint. What is left empty comes from the environment.
type Settings struct {
	Header                    http.Header
	Protocol, Compression     string
	CAFile, CertFile, KeyFile string
	// Timeout is zero for no limit.
	Timeout *time.Duration
}

// variables is the part of the environment that applies to one signal at one server.
type variables struct {
	env    Environment
	signal signal
	target *url.URL
	warn   func(string)
}

func (v variables) lookup(option string) (name, value string) {
	name = v.env.firstSet(v.env.variablesFor(v.signal, v.target, option)...)
	if name == "" {
		return "", ""
	}
	return name, v.env.value(name)
}

func (v variables) text(option string) string {
	_, value := v.lookup(option)
	return value
}

// complete fills in what the flags left open. A value that cannot be used is ignored with a warning:
// the variables are shared with other programs, which may know more values.
func (v variables) complete(s Settings) Settings {
	if s.Protocol == "" {
		s.Protocol = v.word("PROTOCOL", Protocols)
	}
	if s.Compression == "" {
		s.Compression = v.word("COMPRESSION", Compressions)
	}
	if s.Timeout == nil {
		s.Timeout = new(v.timeout())
	}
	s.CAFile = cmp.Or(s.CAFile, v.text("CERTIFICATE"))
	if s.CertFile == "" { // the environment's key would not fit another certificate
		s.CertFile, s.KeyFile = v.text("CLIENT_CERTIFICATE"), cmp.Or(s.KeyFile, v.text("CLIENT_KEY"))
	}
	header := v.header()
	if v.target.User != nil {
		header.Del("Authorization") // it would displace the URL's user and password
	}
	maps.Copy(header, s.Header)
	s.Header = header
	return s
}

func (v variables) word(option string, words []string) string {
	name, value := v.lookup(option)
	word := cmp.Or(strings.ToLower(value), words[0])
	if !slices.Contains(words, word) {
		v.warn(fmt.Sprintf("%s is ignored: it must be %s, got %q", name, strings.Join(words, " or "), value))
		return words[0]
	}
	return word
}

func (v variables) timeout() time.Duration {
	name, value := v.lookup("TIMEOUT")
	if name == "" {
		return DefaultTimeout
	}
	milliseconds, err := strconv.ParseInt(value, 10, 32)
	if err != nil || milliseconds < 0 {
		v.warn(fmt.Sprintf("%s is ignored: it must be 0 to 2147483647 milliseconds, got %q", name, value))
		return DefaultTimeout
	}
	return time.Duration(milliseconds) * time.Millisecond
}

func (v variables) header() http.Header {
	name, list := v.lookup("HEADERS")
	if set := v.env.firstSet(v.signal.variable("HEADERS"), variablePrefix+"HEADERS"); set != name {
		v.warn(set + " is not sent to an --otlp server other than the environment's endpoint")
	}
	header, err := parseHeaderList(list)
	if err != nil {
		v.warn(fmt.Sprintf("%s is ignored: %v", name, err))
		return http.Header{}
	}
	return header
}
