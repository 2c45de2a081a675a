package bench_test

import (
	"context"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store/sqlite"
	"github.com/arena/arena/widget"
)

var kilobyte = strings.Repeat("A word. ", 128)

// talker answers at once, so that only Arena is timed.
type talker struct{}

func (talker) Name() string { return "bench/talker" }

func (talker) Stream(_ context.Context, _ model.Request, emit func(model.Delta) error) (model.Reply, error) {
	return model.Reply{Message: model.Message{Role: model.Assistant, Content: kilobyte}}, emit(model.Delta{Kind: model.TextDelta, Text: kilobyte})
}

type gauge struct {
	ID    string `json:"id"`
	Value int    `json:"value"`
}

func showGauge() *executor.Tool {
	return executor.Func("show", "Shows a gauge.", func(_ context.Context, in gauge) (widget.Config, error) {
		return widget.NewConfig(in.ID, "gauge", in)
	})
}

// home is a store on disk, which hosts open one after another.
type home struct {
	path  string
	tools executor.ToolExecutor
}

func newHome(b *testing.B) *home {
	return &home{path: filepath.Join(b.TempDir(), "arena.db"), tools: showGauge()}
}

func (h *home) start() (host *agent.Host, stop func()) {
	ctx := context.Background()
	db := must(sqlite.Open(ctx, h.path, sqlite.Options{}))
	host = must(agent.NewHost(ctx, agent.Options{
		Model: talker{}, Store: db, Compaction: agent.Compaction{Window: 1 << 30},
		Runtime: runtime.Options{ToolExecutor: h.tools, WidgetBudget: widget.Budget{MaxInstances: 1000}},
	}))
	return host, func() {
		check(host.Close(ctx))
		check(db.Close())
	}
}

// reportHeld reports the heap that a host holds once use has run on it.
func (h *home) reportHeld(b *testing.B, use func(*agent.Host)) {
	live := func() float64 {
		var stats goruntime.MemStats
		goruntime.GC()
		goruntime.GC() // the second empties the pools
		goruntime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := live()
	host, stop := h.start()
	defer stop()
	use(host)
	b.ReportMetric((live()-before)/1024, "KB-held")
}

func check(err error) { must(0, err) }
