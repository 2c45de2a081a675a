package bench_test

import (
	"context"
	"encoding/json"
	"sync"
	"testing"

	"github.com/arena/arena/events"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/widget"
)

var mountGauge = runtime.Call{Name: "show", Params: json.RawMessage(`{"id":"g","value":0}`)}

func BenchmarkWidgetUpdate(b *testing.B) {
	b.Run("core", func(b *testing.B) { updateInCore(b, 1) })
	b.Run("logged", func(b *testing.B) { updateInSession(b, 1) })
}

// BenchmarkFanOut times one update until 1,000 subscribers have it.
func BenchmarkFanOut(b *testing.B) {
	b.Run("core", func(b *testing.B) { updateInCore(b, 1000) })
	b.Run("logged", func(b *testing.B) { updateInSession(b, 1000) })
}

func updateInCore(b *testing.B, subscribers int) {
	rt := must(runtime.New(runtime.Options{ToolExecutor: showGauge()}))
	check(rt.ExecuteCall(b.Context(), mountGauge).Err())
	seen := 0
	for range subscribers {
		events.Subscribe(rt.Events(), func(widget.Updated) { seen++ })
	}
	for i := 1; b.Loop(); i++ {
		check(rt.Widgets().Update(b.Context(), "g", gauge{Value: i}))
	}
	if seen != subscribers*b.N {
		b.Fatalf("%d of %d updates arrived", seen, subscribers*b.N)
	}
	reportRate(b)
}

func updateInSession(b *testing.B, followers int) {
	host, stop := newHome(b).start()
	defer stop()
	ctx, cancel := context.WithCancel(b.Context())
	session := must(host.Create(ctx, agent.SessionOptions{}))
	check(session.Call(ctx, mountGauge).Err())
	var following, unseen sync.WaitGroup
	defer following.Wait()
	defer cancel()
	for range followers {
		following.Go(func() {
			for batch := range session.Follow(ctx, 0) {
				for _, e := range batch {
					if _, ok := e.Body.(entry.WidgetUpdated); ok {
						unseen.Done()
					}
				}
			}
		})
	}
	for i := 1; b.Loop(); i++ {
		unseen.Add(followers)
		check(session.Widget("g").Update(ctx, gauge{Value: i}))
		unseen.Wait()
	}
	reportRate(b)
}

func reportRate(b *testing.B) { b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "updates/s") }
