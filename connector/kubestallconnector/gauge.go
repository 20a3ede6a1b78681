package kubestallconnector

import (
	"maps"
	"strings"
)

// pointKey is the attribute values of a gauge's series.
type pointKey string

// keySeparator is in no valid text.
const keySeparator = "\xff"

func keyOf(values ...string) pointKey {
	return pointKey(strings.Join(values, keySeparator))
}

func (k pointKey) values() []string {
	return strings.Split(string(k), keySeparator)
}

type points map[pointKey]float64

// gauge has series that come and go. One that has gone must be ended, or an exporter would go on serving its last value.
type gauge struct {
	now, sent points
}

// set reports whether that changed anything.
func (g *gauge) set(now points) bool {
	hasChanged := !maps.Equal(g.now, now)
	g.now = now
	return hasChanged
}

// ended returns the series that have gone since it was last called.
func (g *gauge) ended() (gone []pointKey) {
	for key := range g.sent {
		if _, stays := g.now[key]; !stays {
			gone = append(gone, key)
		}
	}
	g.sent = g.now
	return gone
}
