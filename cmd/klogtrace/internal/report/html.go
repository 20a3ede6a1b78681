package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"regexp"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

//go:embed page
var pageFiles embed.FS

// modules are joined in this order into the page's one script, which needs no import or export between them.
var (
	modules     = []string{"dom", "data", "state", "lanes", "timeline", "panning", "incident", "request", "tables", "controls", "main"}
	moduleWords = regexp.MustCompile(`(?m)^import [^;]*;\n|^export `)
)

// WriteHTML writes one page that needs no network. The template escapes log text, the script
// puts it only into text nodes, and the page's policy lets no other script run.
func (r *Report) WriteHTML(w io.Writer) error {
	script := []byte("\"use strict\";\n")
	for _, name := range modules {
		module, err := pageFiles.ReadFile("page/" + name + ".js")
		if err != nil {
			return err
		}
		script = append(script, moduleWords.ReplaceAll(module, nil)...)
	}
	style, err := pageFiles.ReadFile("page/style.css")
	if err != nil {
		return err
	}
	layout, err := template.New("index.html").Funcs(template.FuncMap{"visible": plaintext.Line}).ParseFS(pageFiles, "page/index.html")
	if err != nil {
		return err
	}

	var headline, problems []string
	for _, sentence := range r.headline() {
		headline = append(headline, plaintext.Shorten(sentence, maxSentence))
	}
	for _, problem := range r.Standing {
		problems = append(problems, "Standing problem: "+problem.Says)
	}
	left := room(pageBytes)
	blindSpots, problems := left.fitSentences(r.BlindSpots), left.fitSentences(problems)
	data, notes := r.pageData(&left)
	notes = append(notes, problems...)
	if !r.redacted {
		notes = append(notes, "This page holds raw log lines, with names and addresses. --redact makes one that can be shared.")
	}
	hash := sha256.Sum256(script)
	return layout.Execute(w, struct {
		Title, Scope, Policy        string
		Headline, BlindSpots, Notes []string
		Data                        pageData
		Script                      template.JS
		Style                       template.CSS
	}{
		Title: r.title(), Headline: headline, Scope: r.scope(), BlindSpots: blindSpots, Notes: notes, Data: data,
		Policy: "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'",
		Script: template.JS(script), Style: template.CSS(style), //nolint:gosec // both are our own embedded files
	})
}

func (r *Report) title() string {
	if r.found.count == 0 {
		return "klogtrace: " + r.Outcome
	}
	worst := r.found.worst[0]
	return worst.Start.UTC().Format("2006-01-02 15:04") + " UTC, " + worst.Severity + ": " + plaintext.Shorten(worst.Label(), maxSentence)
}
