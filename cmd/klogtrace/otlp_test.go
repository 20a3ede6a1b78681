package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

const oneRecord = "I0102 09:00:00.000000       1 a.go:1] hi\n"

// setOTLP leaves only these OTEL_EXPORTER_OTLP_* variables set.
func setOTLP(t *testing.T, variables map[string]string) {
	const prefix = "OTEL_EXPORTER_OTLP_"
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, prefix) {
			t.Setenv(name, "")
		}
	}
	for name, value := range variables {
		t.Setenv(prefix+name, value)
	}
}

func TestEndpointVariableAloneSendsNothing(t *testing.T) {
	backend := logtest.NewBackend(t, nil)
	setOTLP(t, map[string]string{"ENDPOINT": backend.URL})
	t.Chdir(t.TempDir())

	assert.NotContains(t, succeed(t, oneRecord, "convert", "--out", "out", "-").err, "OTEL")
	assert.Contains(t, succeed(t, oneRecord, "convert", "-").err, "OTEL_EXPORTER_OTLP_ENDPOINT is set, but nothing is sent without --otlp env.")
	assert.Len(t, logtest.ReadFolder(t, defaultOut).Records, 1)
	assert.Empty(t, backend.Output().Records)
}

func TestOTLPEnvSendsAsTheVariablesSay(t *testing.T) {
	own := logtest.NewBackend(t, func(_ http.ResponseWriter, r *http.Request) bool {
		assert.Equal(t, "Bearer secret", r.Header.Get("Authorization"))
		assert.Equal(t, "gzip", r.Header.Get("Content-Encoding"))
		assert.Regexp(t, `^klogtrace/\S+$`, r.UserAgent())
		return false
	})
	other := logtest.NewBackend(t, func(_ http.ResponseWriter, r *http.Request) bool {
		assert.NotContains(t, r.Header, "Authorization")
		return false
	})
	setOTLP(t, map[string]string{"ENDPOINT": own.URL, "HEADERS": "Authorization=Bearer%20secret", "COMPRESSION": "gzip"})
	text := logtest.Capture(t, "1.34.3-v2")

	got := succeed(t, text, "convert", "--otlp", "env", "--otlp", other.URL, "-")
	assert.Equal(t, &logtest.Decode(text).Output, own.Output().OfLines())
	assert.Equal(t, own.Output(), other.Output())
	assert.Contains(t, got.err, "warning: OTEL_EXPORTER_OTLP_HEADERS is not sent")
	assert.Contains(t, got.err, "Output: "+own.URL+"/v1/traces and "+own.URL+"/v1/logs")
}

func TestHeadersArriveAsFromCurl(t *testing.T) {
	setOTLP(t, nil)
	backend := logtest.NewBackend(t, func(_ http.ResponseWriter, r *http.Request) bool {
		assert.Equal(t, "Basic YQ==", r.Header.Get("Authorization"))
		assert.Equal(t, "tenant.test", r.Host)
		assert.Equal(t, []string{""}, r.Header["X-Empty"])
		assert.NotContains(t, r.Header, "User-Agent")
		assert.Equal(t, "gzip", r.Header.Get("Content-Encoding"))
		return false
	})
	succeed(t, oneRecord, "convert", "--otlp", backend.URL, "--compression", "gzip", "--header", "Authorization: Basic YQ==",
		"--header", "Host: tenant.test", "--header", "X-Empty;", "--header", "User-Agent:", "-")
	assert.Len(t, backend.Output().Records, 1)
}

func TestOTLPMistakesNameTheirCauseAndNoSecret(t *testing.T) {
	setOTLP(t, nil)
	t.Chdir(t.TempDir())
	for want, args := range map[string][]string{
		"put 'Name: value' in quotes":                        {"--header", "X-Key:", "secret"},
		"--header must be 'Name: value'":                     {"--header", "Authorization Bearer secret=="},
		"--otlp must be an OTLP/HTTP URL":                    {"--otlp", "me:secret@127.0.0.1"},
		"--otlp env: OTEL_EXPORTER_OTLP_ENDPOINT is not set": {"--otlp", "env"},
		"--protocol must be http/protobuf or http/json":      {"--protocol", "grpc"},
		"--compression must be none or gzip":                 {"--compression", "zstd"},
		"--timeout must not be negative":                     {"--timeout", "-1s"},
	} {
		got := klogtrace(t, oneRecord, append([]string{"convert", "-"}, args...)...)
		assert.Equal(t, 2, got.code, want)
		assert.Contains(t, got.err, want)
		assert.NotContains(t, got.err, "secret")
	}
}

func TestFirstDroppedConnectionIsTriedAgain(t *testing.T) {
	setOTLP(t, nil)
	var calls atomic.Int32
	backend := logtest.NewBackend(t, func(http.ResponseWriter, *http.Request) bool {
		if calls.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		return false
	})
	succeed(t, oneRecord, "convert", "--otlp", backend.URL, "-")
	assert.Len(t, backend.Output().Records, 1)
}

// identity is a certificate for 127.0.0.1 that is its own CA.
type identity struct {
	pair            tls.Certificate
	cert, key, both string // paths of PEM files
}

func newIdentity(t *testing.T) identity {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	pair, err := tls.X509KeyPair(cert, key)
	require.NoError(t, err)
	return identity{
		pair: pair,
		cert: logtest.WriteFile(t, "cert.pem", string(cert)),
		key:  logtest.WriteFile(t, "key.pem", string(key)),
		both: logtest.WriteFile(t, "both.pem", string(cert)+string(key)),
	}
}

func TestPrivateCAAndClientCertificate(t *testing.T) {
	ours, theirs := newIdentity(t), newIdentity(t)
	backend := logtest.NewBackend(t, nil)
	server := httptest.NewUnstartedServer(backend.Config.Handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{ //nolint:gosec // the reason for TLS 1.2 is below
		Certificates: []tls.Certificate{theirs.pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
		MaxVersion: tls.VersionTLS12, // in 1.3 the alert for a missing certificate races with the closed connection
	}
	server.TLS.ClientCAs.AddCert(ours.pair.Leaf)
	server.StartTLS()
	defer server.Close()
	check := func(code int, want string, flags ...string) {
		got := klogtrace(t, oneRecord, append([]string{"convert", "--otlp", server.URL, "-"}, flags...)...)
		assert.Equal(t, code, got.code, got.err)
		assert.Contains(t, got.err, want)
		assert.NotContains(t, got.err, "tries")
	}

	setOTLP(t, nil)
	check(1, "name a private CA with --cacert")
	check(1, "needs --cert and --key", "--cacert", theirs.cert)
	check(2, "key.pem holds no PEM certificate", "--cacert", theirs.key)
	check(2, "the CA certificate: open absent.pem", "--cacert", "absent.pem")
	check(2, "the client key needs its certificate", "--key", ours.key)
	check(2, "private key does not match", "--cert", ours.cert, "--key", theirs.key)
	assert.Empty(t, backend.Output().Records)

	check(0, "Output:", "--cacert", theirs.cert, "--cert", ours.cert, "--key", ours.key)
	setOTLP(t, map[string]string{"CERTIFICATE": theirs.cert, "LOGS_CLIENT_CERTIFICATE": ours.cert, "LOGS_CLIENT_KEY": ours.key})
	check(0, "Output:")
	setOTLP(t, map[string]string{"CERTIFICATE": ours.cert, "CLIENT_CERTIFICATE": theirs.cert, "CLIENT_KEY": theirs.key})
	check(0, "Output:", "--cacert", theirs.cert, "--cert", ours.both)
	assert.Len(t, backend.Output().Records, 3)
}
