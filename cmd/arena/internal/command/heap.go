package command

import goruntime "runtime"

// spareHeap counts as live memory for the collector, and is never touched, so it is
// never resident. A quiet server keeps about 3 MB, and would otherwise collect each
// time that it had allocated as much again: every dozen steps of a turn.
const spareHeap = 8 << 20

// collectSeldom spaces the collections of a small heap until its result is called.
func collectSeldom() (stop func()) {
	ballast := make([]byte, spareHeap)
	return func() { goruntime.KeepAlive(ballast) }
}
