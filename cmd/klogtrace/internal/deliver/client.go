package deliver

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
)

func newClient(target *url.URL, s Settings) (client *http.Client, err error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if target.Scheme == "https" {
		if transport.TLSClientConfig, err = loadTLS(s); err != nil {
			return nil, err
		}
	}
	return &http.Client{
		Transport: transport,
		Timeout:   *s.Timeout,
		// Following a redirect can turn the POST into a GET, whose 200 would pass for delivery.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

func loadTLS(s Settings) (config *tls.Config, err error) {
	config = &tls.Config{MinVersion: tls.VersionTLS12}
	if s.CAFile != "" {
		if config.RootCAs, err = loadRoots(s.CAFile); err != nil {
			return nil, fmt.Errorf("the CA certificate: %w", err)
		}
	}
	if s.CertFile == "" && s.KeyFile != "" {
		return nil, errors.New("the client key needs its certificate: add --cert")
	}
	if s.CertFile == "" {
		return config, nil
	}
	keyFile := cmp.Or(s.KeyFile, s.CertFile)
	pair, err := tls.LoadX509KeyPair(s.CertFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("the client certificate in %s, with its key in %s: %w", s.CertFile, keyFile, err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

// loadRoots keeps the system's roots, since one run can send to a private server and a public one.
func loadRoots(path string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return roots, nil
}

func isUnknownAuthority(err error) bool {
	_, is := errors.AsType[x509.UnknownAuthorityError](err)
	return is
}

// isTLSAlert reports whether the server ended the handshake. crypto/tls exports no type for that.
func isTLSAlert(err error) bool {
	op, is := errors.AsType[*net.OpError](err)
	return is && op.Op == "remote error"
}

// isTLSMismatch reports whether the two sides disagree on TLS, which waiting does not mend.
func isTLSMismatch(err error) bool {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	return unverified || isTLSAlert(err) || errors.Is(err, http.ErrSchemeMismatch)
}
