package deliver

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type env = map[string]string

// sendBoth sends a span and then a record.
func sendBoth(t *testing.T, address string, flags Settings, variables env) *backend {
	b := &backend{answers: []answer{respond(200, "")}}
	destination, err := b.connectWith(address, flags, variables)
	require.NoError(t, err)
	p, err := destination.Encode(oneOfEach())
	require.NoError(t, err)
	require.NoError(t, destination.Send(t.Context(), p))
	return b
}

func (b *backend) sent(header string) (values []string) {
	for _, r := range b.requests {
		values = append(values, r.Header.Get(header))
	}
	return values
}

func TestEndpointVariables(t *testing.T) {
	check := func(variables env, want ...string) *backend {
		b := sendBoth(t, FromEnvironment, Settings{}, variables)
		var got []string
		for _, r := range b.requests {
			got = append(got, r.URL.Host+r.URL.RequestURI())
		}
		assert.Equal(t, want, got)
		return b
	}
	check(env{"ENDPOINT": "http://a.test", "LOGS_ENDPOINT": ""}, "a.test/v1/traces", "a.test/v1/logs")
	check(env{"ENDPOINT": "http://a.test/otlp/", "TRACES_ENDPOINT": "http://b.test"}, "b.test/", "a.test/otlp/v1/logs")
	b := check(env{"LOGS_ENDPOINT": "http://b.test/in"}, "b.test/in")
	assert.Equal(t, []string{"the environment has no endpoint for traces, so --otlp env leaves them out"}, b.warnings)
}

func TestEnvironmentThatCannotBeUsed(t *testing.T) {
	for want, variables := range map[string]env{
		"env: OTEL_EXPORTER_OTLP_ENDPOINT is not set":                    {"METRICS_ENDPOINT": address},
		"env: OTEL_EXPORTER_OTLP_LOGS_ENDPOINT must be an OTLP/HTTP URL": {"LOGS_ENDPOINT": "backend.test:4318"},
		"env: OTEL_EXPORTER_OTLP_PROTOCOL is grpc":                       {"ENDPOINT": address, "PROTOCOL": "grpc"},
	} {
		_, err := new(backend).connectWith(FromEnvironment, Settings{}, variables)
		require.ErrorContains(t, err, want)
	}
}

func TestHeadersGoOnlyToTheServerTheyWereSetFor(t *testing.T) {
	check := func(address string, variables env, want ...string) {
		variables["HEADERS"] = "key=general"
		b := sendBoth(t, address, Settings{}, variables)
		assert.Equal(t, want, b.sent("Key"), "%s with %v", address, variables)
		if want[0] == "" {
			assert.Equal(t, []string{"OTEL_EXPORTER_OTLP_HEADERS is not sent to an --otlp server other than the environment's endpoint"}, b.warnings)
		}
	}
	check("https://a.test", env{}, "general", "general")
	check("https://A.test:443/other", env{"ENDPOINT": "https://a.test/otlp"}, "general", "general")
	check("https://a.test", env{"LOGS_HEADERS": "key=logs"}, "general", "logs")
	for _, other := range []string{"https://b.test", "https://a.test:8443", "http://a.test:443", "a.test"} {
		for _, name := range []string{"ENDPOINT", "TRACES_ENDPOINT", "LOGS_ENDPOINT", "METRICS_ENDPOINT", "PROFILES_ENDPOINT"} {
			check("https://a.test", env{name: other}, "", "")
		}
	}
	split := env{"ENDPOINT": "https://a.test", "LOGS_ENDPOINT": "https://b.test", "LOGS_HEADERS": "key=logs"}
	check("https://a.test", split, "general", "general")
	check(FromEnvironment, split, "general", "logs")
}

func TestOtherServersSettingsAreNotUsed(t *testing.T) {
	b := sendBoth(t, "https://a.test", Settings{}, env{"ENDPOINT": "https://b.test", "PROTOCOL": "http/json", "CLIENT_CERTIFICATE": "absent.pem"})
	assert.Equal(t, []string{protobufType, protobufType}, b.sent("Content-Type"))
	assert.Empty(t, b.warnings)
}

func TestHeaderListIsDecoded(t *testing.T) {
	b := sendBoth(t, address, Settings{}, env{"HEADERS": " a = Basic%20YQ== ,b=1+1%2C2,"})
	assert.Equal(t, "Basic YQ==", b.sent("A")[0])
	assert.Equal(t, "1+1,2", b.sent("B")[0])
}

func TestFlagsBeatASignalsVariableWhichBeatsTheGeneralOne(t *testing.T) {
	variables := env{
		"ENDPOINT": address, "HEADERS": "a=env,b=env,c=env",
		"PROTOCOL": "http/protobuf", "LOGS_PROTOCOL": "http/json", "COMPRESSION": "GZIP", "LOGS_COMPRESSION": "none",
	}
	b := sendBoth(t, FromEnvironment, Settings{}, variables)
	assert.Equal(t, []string{protobufType, jsonType}, b.sent("Content-Type"))
	assert.Equal(t, []string{"gzip", ""}, b.sent("Content-Encoding"))
	assert.Contains(t, b.bodies[1], `{"stringValue":"a record"}`)

	variables["PROTOCOL"] = "grpc"
	b = sendBoth(t, FromEnvironment, Settings{Protocol: protocolProtobuf, Compression: "none", Header: http.Header{"A": {"flag"}, "B": nil}}, variables)
	assert.Equal(t, []string{protobufType, protobufType}, b.sent("Content-Type"))
	assert.Equal(t, []string{"", ""}, b.sent("Content-Encoding"))
	assert.Equal(t, []string{"flag", "", "env"}, []string{b.sent("A")[0], b.sent("B")[0], b.sent("C")[0]})

	b = sendBoth(t, "http://me:a@backend.test", Settings{}, env{"HEADERS": "authorization=env"})
	assert.Equal(t, "Basic bWU6YQ==", b.sent("Authorization")[0])
}

func TestTimeoutVariable(t *testing.T) {
	check := func(flag *time.Duration, value string, want time.Duration) {
		destination, err := new(backend).connectWith(address, Settings{Timeout: flag}, env{"LOGS_TIMEOUT": value})
		require.NoError(t, err)
		assert.Equal(t, want, destination.(*endpoint).exporters[logsSignal].client.Timeout, value)
	}
	check(nil, "1500", 1500*time.Millisecond)
	check(nil, "0", 0)
	check(nil, "-1", 30*time.Second)
	check(nil, "2147483648", 30*time.Second)
	check(new(time.Duration(0)), "1500", 0)
}

func TestBadVariableIsIgnoredWithOneWarning(t *testing.T) {
	for setting, want := range map[string]string{
		"PROTOCOL=grpc":        `it must be http/protobuf or http/json, got "grpc"`,
		"COMPRESSION=zstd":     `it must be none or gzip, got "zstd"`,
		"TIMEOUT=10s":          `it must be 0 to 2147483647 milliseconds, got "10s"`,
		"HEADERS=a=1,hunter2":  "entry 2 must be NAME=VALUE",
		"HEADERS=a: hunter2==": "entry 1 must be NAME=VALUE",
		"HEADERS=a=hunter2%":   "entry 1 has a bad % escape or a control character",
		"HEADERS=a=hunter2%0A": "entry 1 has a bad % escape or a control character",
	} {
		name, value, _ := strings.Cut(setting, "=")
		b := sendBoth(t, address, Settings{}, env{name: value})
		assert.Equal(t, []string{variablePrefix + name + " is ignored: " + want}, b.warnings)
		assert.Equal(t, http.Header{"Content-Type": {protobufType}, "User-Agent": {"klogtrace/1"}}, b.requests[0].Header)
	}
}
