// Package budget gives the analysis of saved logs its share of the command's memory.
package budget

import (
	"github.com/klauspost/compress/s2"

	"github.com/klogtrace/klogtrace/internal/incident"
)

// Analysis returns the bound on what waits to be judged.
func Analysis() incident.Memory {
	return incident.Memory{
		Bytes:         104 << 20,
		NewDictionary: func(sample []byte) incident.Dictionary { return s2.MakeDict(sample, nil) },
	}
}
