// Package budget gives the analysis its share of a program's memory.
package budget

import (
	"github.com/klauspost/compress/s2"

	"github.com/klogtrace/klogtrace/internal/incident"
)

// Analysis returns the command's bound on what waits to be judged.
func Analysis() incident.Memory {
	return Of(104)
}

// Of returns a bound of so many MiB. Zero sets none.
func Of(mib int) incident.Memory {
	return incident.Memory{
		Bytes:         mib << 20,
		NewDictionary: func(sample []byte) incident.Dictionary { return s2.MakeDict(sample, nil) },
	}
}
