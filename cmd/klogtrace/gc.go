package main

import (
	"os"
	"runtime/debug"
)

// The memory that the garbage collector aims to stay under. The program's own code is resident beside it.
const conversionMemory, analysisMemory = 160 << 20, 224 << 20

// relaxGCUpTo leaves the collector alone if the user has tuned it. Often so little stays live
// that by default it runs over a hundred times a second, and takes most of what a second core gives.
func relaxGCUpTo(limit int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(limit)
	}
}
