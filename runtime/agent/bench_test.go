package agent_test

import (
	"slices"
	"testing"

	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func benchmarkTurn(b *testing.B, reply arenatest.Reply) {
	w := onSQLite(b)
	w.ctx = b.Context()
	w.model.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		if r.Last().Role == model.Tool {
			return say("Done.")
		}
		return reply
	}))
	p := w.start()
	b.ReportAllocs()
	for b.Loop() {
		p.create().run("Go.")
	}
}

func BenchmarkTurnOf1000Deltas(b *testing.B) {
	benchmarkTurn(b, say(slices.Repeat([]string{"word "}, 1000)...))
}

func BenchmarkTurnWithAToolStep(b *testing.B) { benchmarkTurn(b, use("work", nil)) }
