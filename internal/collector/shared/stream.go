package shared

import (
	"cmp"
	"os"
	"sync"
)

var hostname = sync.OnceValue(func() string {
	name, _ := os.Hostname() // with none, the logs of one machine are still told apart
	return name
})

// StreamName is the service.instance.id that own_streams gives to one log of a host, or else of this machine.
// Loki indexes that attribute, and refuses a line that is an hour behind the newest with the same indexed ones.
func StreamName(host, log string) string {
	return cmp.Or(host, hostname()) + "/" + log
}
