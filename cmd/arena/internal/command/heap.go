package command

import (
	"context"
	"os"
	goruntime "runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets garbage grow as large as what is alive. A quiet server would then collect
// every dozen steps of a turn, and one with many streams would hold their memory twice.
const (
	leastGarbage = 16 << 20
	leastPercent = 50
	mostPercent  = 400
)

// paceCollections lets garbage grow to leastGarbage, or to half of what is alive,
// until ctx ends. It yields to GOGC.
func paceCollections(ctx context.Context) {
	if os.Getenv("GOGC") != "" || ctx.Err() != nil {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(samples)
	alive := uint64(1)
	for _, sample := range samples {
		alive += sample.Value.Uint64()
	}
	debug.SetGCPercent(int(min(max(100*leastGarbage/alive, leastPercent), mostPercent)))
	goruntime.AddCleanup(new(*byte), paceCollections, ctx) // runs after the next collection
}
