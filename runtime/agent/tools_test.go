package agent_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/policy"
	arenatest "github.com/arena/arena/testing"
)

func (w *world) offered(request int, names ...string) (offered []bool) {
	for _, name := range names {
		offered = append(offered, slices.ContainsFunc(w.model.Requests()[request].Tools, func(d registry.Descriptor) bool { return d.Name == name }))
	}
	return offered
}

func TestPastTheLimitToolsAreFoundBySearch(t *testing.T) {
	w := onSQLite(t, arenatest.Say("Few."),
		arenatest.Call("search_tools", `{"query":"tide tables"}`), arenatest.Call("remote_7", job{Key: "a"}), arenatest.Say("Done."),
		arenatest.Say("Still."))
	withMany := func(p process) process {
		for i := range 70 {
			tool := executor.Func(fmt.Sprint("remote_", i), map[int]string{7: "Looks up tide tables."}[i], w.work)
			tool.Source, tool.Hints.WidgetOnly = "mcp:sea", i == 0
			w.must(p.Tools().Add(tool))
		}
		return p
	}
	p := w.start()
	s := p.create()
	s.run("one")
	withMany(p)
	s.run("two")
	p.crash()
	withMany(w.start()).reopen(s.ID()).run("three")

	names := []string{"bash", "search_tools", "remote_7", "remote_8", "remote_0"}
	w.equal(w.offered(0, names...), []bool{true, false, false, false, false})
	w.equal(w.offered(1, names...), []bool{true, true, false, false, false})
	w.equal(w.offered(2, names...), []bool{true, true, true, false, false})
	w.equal(w.offered(4, names...), []bool{true, true, true, false, false})
	w.equal(w.ran("a"), 1)
}

func TestAlwaysCoversTheSameCallAndNoOther(t *testing.T) {
	w := onSQLite(t, arenatest.Call("risky", job{Key: "a"}), arenatest.Call("risky", job{Key: "a"}), arenatest.Call("risky", job{Key: "b"}))
	s := w.start(func(o *agent.Options) {
		var err error
		o.Runtime.Policy, err = policy.New(policy.Options{Settings: o.Store, Rules: []policy.Rule{{Name: "all", Effect: runtime.Ask}}})
		w.must(err)
	}).create()
	s.submit("go")
	rule, err := s.ApproveAlways(w.ctx, nth[entry.InputRequested](s, 1).RequestID, "user")
	w.must(err)
	w.contains(string(nth[entry.InputRequested](s, 2).Approval.Params), `"b"`)
	w.equal([]any{w.ran("a"), w.ran("b"), nth[entry.Audited](s, 2).Decision.Rule}, []any{2, 0, rule.Name})
}
