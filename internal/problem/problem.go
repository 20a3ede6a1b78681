// Package problem is the catalogue of known errors. Each is one file in catalogue/, which its test checks against its own examples.
package problem

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
)

// Speaker says whose words a text is. One error means different things in different mouths.
type Speaker string

// The speakers.
const (
	Server Speaker = "server"
	Etcd   Speaker = "etcd"
	// Elector is a client's line about a failed request for its lease, and Audit the status of such a request.
	Elector Speaker = "elector"
	Audit   Speaker = "audit"
	Kubelet Speaker = "kubelet"
	// Host is the kernel, or systemd.
	Host Speaker = "host"
	// Exit is the line with which a program of the control plane ends.
	Exit Speaker = "exit"
)

// Problem is one known error.
type Problem struct {
	// ID is its file's name.
	ID     string `yaml:"-"`
	Cause  string `yaml:"cause"`
	Reason string `yaml:"reason"`
	// Title names it in a sentence. Source is the upstream file that prints it.
	Title     string    `yaml:"title"`
	Means     string    `yaml:"means"`
	Source    string    `yaml:"source"`
	PrintedBy []Speaker `yaml:"printed_by"`
	// OnlyServers leaves out the exits of other programs.
	OnlyServers bool      `yaml:"only_servers"`
	Patterns    []Pattern `yaml:"patterns"`
	// Culprit is the kind of the one that a pattern's group of that name gives, or else of the line's writer.
	Culprit string `yaml:"culprit"`
	// Advice has {culprit} for that name.
	Advice []string `yaml:"advice"`

	// It is an incident by itself from LinesNeeded lines over Lasting, none more than Pause after the last.
	LinesNeeded int           `yaml:"lines_needed"`
	Lasting     time.Duration `yaml:"lasting"`
	Pause       time.Duration `yaml:"pause"`
	// These two are none by themselves. A bystander's error that keeps coming is a standing problem.
	OnlyExplains bool `yaml:"only_explains"`
	Bystander    bool `yaml:"bystander"`

	// ReplayedAtStart says that etcd logs it again whenever it starts.
	ReplayedAtStart bool `yaml:"replayed_at_start"`

	// Brings and Follows name the symptoms, and the other problems, that it can cause and be caused by.
	Brings  []string `yaml:"brings"`
	Follows []string `yaml:"follows"`
	// Changes are the resources of which a write can bring it about.
	Changes []string `yaml:"changes"`

	// Lines must match, and LookAlikes must not.
	Lines      []string `yaml:"lines"`
	LookAlikes []string `yaml:"look_alikes"`
}

// Pattern fits a text that has the one and matches the other. A group named quote narrows what is quoted.
type Pattern struct {
	Has string `yaml:"has"`
	// With Then, one of these after Has decides, and Matches only gives the facts. That spares a common line the expression.
	Then    []string       `yaml:"then"`
	Matches *regexp.Regexp `yaml:"matches"`
}

//go:embed catalogue
var files embed.FS

// All returns the catalogue, in order of id.
var All = sync.OnceValue(func() (all []*Problem) {
	names, _ := fs.Glob(files, "catalogue/*.yaml") // the pattern is well formed
	for _, name := range names {
		p, err := load(name)
		if err != nil {
			panic(fmt.Errorf("%s: %w", name, err))
		}
		all = append(all, p)
	}
	return all
})

func load(name string) (*Problem, error) {
	text, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	p := &Problem{ID: strings.TrimSuffix(path.Base(name), ".yaml"), LinesNeeded: 1, Pause: time.Minute}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	return p, decoder.Decode(p)
}

var byID = sync.OnceValue(func() map[string]*Problem {
	problems := map[string]*Problem{}
	for _, p := range All() {
		problems[p.ID] = p
	}
	return problems
})

// Named returns the problem with that id, or nil.
func Named(id string) *Problem {
	return byID()[id]
}
