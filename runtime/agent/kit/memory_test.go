package kit_test

import (
	"strings"
	"testing"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func TestMemoriesStayWithTheirPerson(t *testing.T) {
	server, project := arenatest.NewModelServer(t), t.TempDir()
	server.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		switch last := r.Last(); {
		case last.Role == model.Tool:
			return arenatest.Say("ok")
		case last.Content == "delegate":
			return arenatest.Call("spawn_agents", `{"agents":[{"taskName":"helper","message":"recall"}]}`).Then(arenatest.Call("wait_agents", nil))
		case last.Content == "recall":
			return arenatest.Call("list_memories", nil).Then(arenatest.Call("search_memories", `{"query":"secret"}`))
		default:
			return arenatest.Call("save_memory", `{"scope":"global","content":"global secret of `+last.Content+`"}`).
				Then(arenatest.Call("save_memory", `{"scope":"project","content":"project secret of `+last.Content+`"}`))
		}
	}))
	ctx, k := start(t, server.Model(), nil, kit.Options{Project: project})
	people := map[string]agent.SessionOptions{
		"operator": {Setup: agent.Setup{Workspace: project}}, "first": {User: "first"}, "second": {User: "second"}, "visitor": {},
	}
	run := func(options agent.SessionOptions, text string) (sent string) {
		before := len(server.Requests())
		must(must(k.Host().Create(ctx, options)).Run(ctx, agent.Prompt{Text: text}))
		for _, r := range server.Requests()[before:] {
			sent += string(r.Body)
		}
		return sent
	}
	for name, options := range people {
		run(options, name)
	}
	for name, options := range people {
		for _, how := range []string{"recall", "delegate"} {
			sent := run(options, how)
			for owner := range people {
				for _, scope := range []string{"global", "project"} {
					if got := strings.Contains(sent, scope+" secret of "+owner); got != (owner == name && name != "visitor") {
						t.Errorf("%s, by %s: has the %s memory of %s: %v", name, how, scope, owner, got)
					}
				}
			}
		}
	}
}
