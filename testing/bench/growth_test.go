package bench_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
)

// atSizes runs a benchmark at the usual size and at ten times that.
func atSizes(b *testing.B, usual int, run func(b *testing.B, size int)) {
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { run(b, size) })
	}
}

// timeOpening times a new host that does open, and reports what it then holds.
func timeOpening(b *testing.B, name string, h *home, open func(*agent.Host)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			host, stop := h.start()
			open(host)
			b.StopTimer()
			stop()
			b.StartTimer()
		}
		h.reportHeld(b, open)
	})
}

func timeTurns(b *testing.B, session *agent.Session) {
	b.Run("turn", func(b *testing.B) {
		for b.Loop() {
			must(session.Run(b.Context(), agent.Prompt{Text: kilobyte}))
		}
	})
}

// Run these with a fixed count, such as -benchtime 20x: a timed turn adds to its session.

func BenchmarkGrowthOfTurns(b *testing.B) {
	atSizes(b, 300, func(b *testing.B, turns int) {
		h, ctx := newHome(b), b.Context()
		host, stop := h.start()
		session := must(host.Create(ctx, agent.SessionOptions{}))
		for range turns {
			must(session.Run(ctx, agent.Prompt{Text: kilobyte}))
		}
		timeTurns(b, session)
		stop()
		timeOpening(b, "open", h, func(host *agent.Host) { must(must(host.Open(ctx, session.ID())).Snapshot(ctx)) })
	})
}

func BenchmarkGrowthOfSessions(b *testing.B) {
	atSizes(b, 10_000, func(b *testing.B, sessions int) {
		h, ctx := newHome(b), b.Context()
		host, stop := h.start()
		var last *agent.Session
		for range sessions {
			last = must(host.Create(ctx, agent.SessionOptions{}))
		}
		b.Run("list", func(b *testing.B) {
			for b.Loop() {
				if page := must(host.List(ctx, store.Query{Limit: 50})); len(page) != 50 {
					b.Fatalf("a page of %d", len(page))
				}
			}
		})
		timeTurns(b, last)
		stop()
		timeOpening(b, "start", h, func(*agent.Host) {})
	})
}

func BenchmarkGrowthOfTools(b *testing.B) {
	atSizes(b, 100, func(b *testing.B, count int) {
		register := func() *executor.Mux {
			tools := new(executor.Mux)
			for i := range count {
				check(tools.Add(executor.Func(fmt.Sprint("add_", i), fmt.Sprint("Adds two numbers in account ", i), add)))
			}
			return tools
		}
		b.Run("register", func(b *testing.B) {
			for b.Loop() {
				register()
			}
		})
		h := newHome(b)
		h.tools = register()
		host, stop := h.start()
		defer stop()
		b.Run("search", func(b *testing.B) {
			for b.Loop() {
				if found := host.Tools().Search("account 77"); found[0].Name != "add_77" {
					b.Fatalf("found %s", found[0].Name)
				}
			}
		})
		timeTurns(b, must(host.Create(b.Context(), agent.SessionOptions{})))
	})
}

func BenchmarkGrowthOfWidgets(b *testing.B) {
	atSizes(b, 50, func(b *testing.B, widgets int) {
		h, ctx := newHome(b), b.Context()
		host, stop := h.start()
		session := must(host.Create(ctx, agent.SessionOptions{}))
		for i := range widgets {
			params := json.RawMessage(fmt.Sprintf(`{"id":"g%d","value":0}`, i))
			check(session.Call(ctx, runtime.Call{Name: "show", Params: params}).Err())
		}
		b.Run("update", func(b *testing.B) {
			for i := 1; b.Loop(); i++ {
				check(session.Widget("g0").Update(ctx, gauge{Value: i}))
			}
		})
		timeTurns(b, session)
		stop()
		timeOpening(b, "open", h, func(host *agent.Host) {
			_, _, err := must(host.Open(ctx, session.ID())).Widgets(ctx)
			check(err)
		})
	})
}
