package origin

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/decode"
)

// collectedAt is what Rancher's log collector adds to a node's name.
var collectedAt = regexp.MustCompile(`-\d{4}-\d\d-\d\d_[\d_]+$`)

// Introduce ties each file that is no pod's, such as an audit log, to the API server's pod on the same node.
func Introduce(files []*File) {
	var servers []*File
	for _, f := range files {
		if f.Container.Name == decode.APIServer && f.Container.Node() != "" {
			servers = append(servers, f)
		}
	}
	for _, f := range files {
		if f.Container.Name == "" && f.Path != "" && len(servers) > 0 {
			f.node = f.nodeAmong(servers)
		}
	}
}

// nodeAmong takes the server whose node the file's place names, or else the only one in the folder that stands for the file's node.
func (f File) nodeAmong(servers []*File) string {
	place, key := f.locate(decode.APIServer)
	place = collectedAt.ReplaceAllString(place, "")
	var beside []string
	for _, server := range servers {
		node := server.Container.Node()
		if node == place || nodeIn(node) == place {
			return node
		}
		if isUnder(server.Name, key) && !slices.Contains(beside, node) {
			beside = append(beside, node)
		}
	}
	if len(beside) != 1 {
		return ""
	}
	return beside[0]
}

// isUnder compares a path with a key from locate, whose last element has lost its endings and kind words.
func isUnder(path, key string) bool {
	if key == filepath.Dir(key) || filepath.Base(key) == ".." {
		return true
	}
	rest, err := filepath.Rel(filepath.Dir(key), path)
	element, _, _ := strings.Cut(rest, string(filepath.Separator))
	return err == nil && nodeIn(element) == filepath.Base(key)
}
