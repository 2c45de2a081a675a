package worker

import (
	goruntime "runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/arena/arena/executor/script/internal/wire"
)

const (
	memoryCheckInterval = 10 * time.Millisecond
	// maxNativeStack ends the recursion that goja does not count, as in JSON.parse.
	maxNativeStack = 32 << 20
	// minimumHeap spares small scripts a collection every few calls.
	minimumHeap = 8 << 20
)

// memoryGuard ends the process when it holds more than its limit.
type memoryGuard struct {
	ticker  *time.Ticker
	ballast []byte // never touched, so it takes no real memory
}

func guardMemory(limit int) *memoryGuard {
	debug.SetMaxStack(maxNativeStack)
	limit += minimumHeap
	debug.SetMemoryLimit(int64(limit))
	g := &memoryGuard{ticker: time.NewTicker(memoryCheckInterval), ballast: make([]byte, minimumHeap)}
	go func() {
		for range g.ticker.C {
			if held("/memory/classes/heap/objects:bytes") <= limit {
				continue
			}
			goruntime.GC() // garbage does not count
			if held("/gc/heap/live:bytes") > limit {
				quit(wire.OutOfMemory)
			}
		}
	}()
	return g
}

func (g *memoryGuard) watch() { g.ticker.Reset(memoryCheckInterval) }

// rest lets a worker that has nothing to do sleep.
func (g *memoryGuard) rest() { g.ticker.Stop() }

func held(metric string) int {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
