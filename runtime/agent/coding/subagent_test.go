package coding_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/coding"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

// spawn gives each sub-agent its name as its task.
func spawn(names ...string) arenatest.Reply {
	var agents []object
	for _, name := range names {
		agents = append(agents, object{"taskName": name, "message": name})
	}
	return use("spawn_agents", object{"agents": agents})
}

var waitAll = use("wait_agents", nil)

// cast plays the root's replies in order, and has child answer for the sub-agents.
func (w *world) cast(child func(task string, r arenatest.ModelRequest) arenatest.Reply, root ...arenatest.Reply) {
	w.model.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) (reply arenatest.Reply) {
		if !offers(r, "spawn_agents") {
			return child(textOf(r.Messages[1]), r)
		} else if len(root) == 0 {
			w.Errorf("the root was asked once too often, with %s", textOf(r.Last()))
			return say("?")
		}
		reply, root = root[0], root[1:]
		return reply
	}))
}

func (s session) reaches(want string) {
	s.w.Helper()
	await(s, func(e coding.SubagentsChanged) bool { return statuses(e.Agents) == want })
}

func statuses(agents []kit.Subagent) string {
	var words []string
	for _, a := range agents {
		words = append(words, string(a.Status))
	}
	return strings.Join(words, " ")
}

func TestAWaitGetsEachReportOnce(t *testing.T) {
	w := newWorld(t)
	w.cast(func(task string, _ arenatest.ModelRequest) arenatest.Reply {
		return map[string]arenatest.Reply{"short": say("REPORT"), "long": say(strings.Repeat("é", 20_000)), "broken": arenatest.Status(400, "refused")}[task]
	}, spawn("short", "long", "broken"), waitAll, waitAll, say("done"))
	s := w.create(coding.Options{})
	w.equal(s.prompt("go"), "done")
	w.must(s.Wait(w.ctx))
	w.contains(s.results()[1], "REPORT", "refused")
	w.equal([]int{strings.Count(string(w.last().Body), "REPORT"), strings.Count(s.results()[1], "é")}, []int{1, 16383})

	w.must(s.Close(w.ctx))
	s = w.create(coding.Options{Storage: coding.Resume("", s.ID())})
	agents, err := s.Subagents(w.ctx)
	w.must(err)
	w.equal(statuses(agents), "completed completed failed")
	w.must(s.ClearSubagents(w.ctx))
	agents, err = s.Subagents(w.ctx)
	w.must(err)
	w.equal(len(agents), 0)
}

func TestAReportThatNobodyWaitsForWakesTheParent(t *testing.T) {
	w, finish := newWorld(t), make(chan struct{})
	w.cast(func(string, arenatest.ModelRequest) arenatest.Reply {
		return arenatest.WaitFor(finish).Then(say("REPORT"))
	},
		spawn("late"), say("started"), waitAll, say("woken"))
	s := w.create(coding.Options{})
	s.prompt("go")
	close(finish)
	s.reaches("completed")
	w.must(s.Wait(w.ctx))
	last, err := s.LastText(w.ctx)
	w.must(err)
	w.equal([]any{last, strings.Count(string(w.last().Body), "REPORT")}, []any{"woken", 1})
}

func TestABatchQueuesAndOneMoreIsRefused(t *testing.T) {
	w := newWorld(t)
	w.cast(func(string, arenatest.ModelRequest) arenatest.Reply { return arenatest.Hang() },
		spawn("a", "root").Then(spawn("a", "Bad"), spawn("a", "a"), spawn("a", "b", "c", "d"), spawn("e")), say("started"), waitAll)
	s := w.create(coding.Options{MaxSubagents: 2})
	s.prompt("go")
	for i, want := range []string{"will not do", "will not do", "taken", "queued", "the most"} {
		w.contains(s.results()[i], want)
	}
	s.reaches("running running queued queued")
	w.equal([]bool{s.InterruptSubagent("a"), s.InterruptSubagent("a")}, []bool{true, false})
	s.reaches("interrupted running running queued")

	_, err := s.Submit(w.ctx, agent.Prompt{Text: "wait"})
	w.must(err)
	await(s, func(e coding.ToolStart) bool { return e.Name == "wait_agents" })
	w.must(s.Abort(w.ctx))
	s.reaches("interrupted interrupted interrupted interrupted")
}

func TestASubagentsApprovalSurfacesOnTheRoot(t *testing.T) {
	w, asked := newWorld(t), make(chan agent.Request, 2)
	w.cast(func(task string, r arenatest.ModelRequest) arenatest.Reply {
		if r.Last().Role == model.Tool {
			return say(r.Last().Content)
		}
		return use("bash", object{"command": "echo $WORD-" + task})
	}, spawn("yes", "no"), waitAll, say("done"))
	s := w.create(coding.Options{Env: map[string]string{"WORD": "ran"}, Approve: func(_ context.Context, r agent.Request) coding.Verdict {
		if asked <- r; strings.Contains(string(r.Approval.Params), "yes") {
			return coding.Allow
		}
		return coding.Deny
	}})
	s.prompt("go")
	w.contains(s.results()[1], "ran-yes", "denied")
	w.lacks(s.results()[1], "ran-no")
	request := <-asked
	w.equal([]string{request.Name, request.Session}, []string{"bash", s.ID()})
	w.contains(request.Approval.Decision.Reason, "The sub-agent")
}

func TestASubagentHasNoMoreToolsThanItsParentAndItsType(t *testing.T) {
	w := newWorld(t)
	own := constant("own", "")
	own.Hints.ReadOnly = true
	w.cast(func(_ string, r arenatest.ModelRequest) arenatest.Reply {
		var names []string
		for _, tool := range r.Tools {
			names = append(names, tool.Name)
		}
		return say(fmt.Sprint(slices.Sorted(slices.Values(names)), strings.Contains(r.Messages[0].Content, "Be harsh.")))
	}, use("spawn_agents", object{"agents": []object{
		{"taskName": "a", "message": "m"}, {"taskName": "b", "message": "m", "agentType": "explorer"}, {"taskName": "c", "message": "m", "agentType": "critic"},
	}}), waitAll, say("done"))
	s := w.create(coding.Options{
		Tools: tools(own), ActiveTools: []string{"spawn_agents", "wait_agents", "read_file", "write_file", "own"},
		AgentTypes: map[string]kit.AgentType{"critic": {Instructions: "Be harsh.", Tools: []string{"bash", "own"}}},
	})
	s.prompt("go")
	w.contains(s.results()[1], "[own read_file write_file] false", "[own read_file] false", "[own] true")
}
