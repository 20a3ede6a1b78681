package deliver

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	hidden = "xxxxx"
	// minSecret spares values such as a tenant "1", whose removal would garble every number in an answer.
	minSecret = 4
)

// shownURL leaves out what can hold a credential: the password, a user without one, and the query.
// It works on the text, since a password with a slash in it parses as part of the path.
func shownURL(u *url.URL) string {
	rest := strings.TrimPrefix(u.String(), u.Scheme+"://")
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		user := ""
		if colon := strings.Index(rest[:at], ":"); colon >= 0 {
			user = rest[:colon+1]
		}
		rest = user + hidden + rest[at:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return u.Scheme + "://" + rest
}

// secretHider removes a request's credentials from an answer that quotes them.
func secretHider(target *url.URL, header http.Header) *strings.Replacer {
	var secrets []string
	for _, values := range header {
		for _, value := range values {
			_, token, _ := strings.Cut(value, " ") // as after "Bearer"
			secrets = append(secrets, value, token)
		}
	}
	if target.User != nil {
		password, _ := target.User.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(target.User.Username() + ":" + password))
		secrets = append(secrets, cmp.Or(password, target.User.Username()), basic)
	}
	// The longest goes first, in case one begins with another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			pairs = append(pairs, secret, hidden)
		}
	}
	return strings.NewReplacer(pairs...)
}
