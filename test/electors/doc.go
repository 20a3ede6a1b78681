// Package electors runs client-go's real leader election through faults, against a made-up server and on a fake clock.
// It compares what happened to the holder with what the analysis makes of that server's audit log.
package electors
