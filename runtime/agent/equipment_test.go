package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func equipped(e agent.Equipment) func(*agent.Options) {
	return func(o *agent.Options) {
		o.Equip = func(context.Context, *agent.Session) (agent.Equipment, error) { return e, nil }
	}
}

func (w *world) offers(name string) bool {
	return slices.ContainsFunc(w.lastRequest().Tools, func(tool registry.Descriptor) bool { return tool.Name == name })
}

func TestHooksShapeATurn(t *testing.T) {
	w := inMemory(t, use("work", job{Key: "secret"}).Then(use("script", job{Key: "nested"}), use("peek", job{})), say("done"))
	s := w.start(equipped(agent.Equipment{Instructions: "Base.", Hooks: []agent.Hooks{{
		Input: func(_ context.Context, p agent.Prompt) (agent.Prompt, error) {
			if p.Text == "refuse" {
				return p, arenaerr.Denied.Errorf("no")
			}
			p.Text = strings.ToUpper(p.Text)
			return p, nil
		},
		BeforeTurn: func(_ context.Context, turn agent.Turn, so string) string { return so + " For " + turn.Prompt + "." },
		Context: func(_ context.Context, messages []model.Message) []model.Message {
			return append(messages, model.Message{Role: model.User, Content: "passing"})
		},
		ToolCall: func(_ context.Context, r runtime.Request) error {
			switch r.Tool.Name {
			case "risky":
				return errors.New("too risky")
			case "peek":
				panic("undecided")
			}
			return nil
		},
		ToolResult: func(_ context.Context, call runtime.Call, result runtime.ToolResult) runtime.ToolResult {
			if call.Name == "work" {
				return executor.Normalize("redacted", nil)
			}
			return result
		},
	}, {Context: func(context.Context, []model.Message) []model.Message { panic("broken") }}}})).create()
	_, err := s.Run(w.ctx, agent.Prompt{Text: "refuse"})
	w.fails(err, arenaerr.Denied)
	s.run("go")
	w.equal(s.outline(), "GO calls result result result done")
	w.contains(w.lastRequest().Messages[0].Content, "Base. For go.")
	w.equal(w.lastRequest().Last().Content, "passing")
	results := s.results()
	w.equal(results[0], `"redacted"`)
	w.contains(results[1], "too risky")
	w.contains(results[2], "hook")
	w.equal([]int{w.ran("nested"), w.ran("")}, []int{0, 0})
}

func TestEquipmentChangesBetweenTurns(t *testing.T) {
	w := inMemory(t, use("own", job{Key: "a"}), say("1"), use("own", job{Key: "b"}), say("2"))
	tools, err := executor.NewMux(executor.Func("own", "", w.work))
	w.must(err)
	var failure error
	s := w.start(func(o *agent.Options) {
		o.Equip = func(context.Context, *agent.Session) (agent.Equipment, error) {
			return agent.Equipment{Tools: tools}, failure
		}
	}).create()
	s.run("go")
	w.equal(w.offers("own"), true)
	tools = nil
	s.run("go")
	w.equal([]any{w.offers("own"), w.ran("a"), w.ran("b")}, []any{false, 1, 0})
	failure = errors.New("no equipment")
	_, err = s.Run(w.ctx, agent.Prompt{Text: "go"})
	w.fails(err, arenaerr.Configuration)
}

func TestPreferencesOutliveTheProcess(t *testing.T) {
	w := onSQLite(t, use("work", job{Key: "off"}), say("1"), say("2"))
	p := w.start(func(o *agent.Options) {
		o.Models = func(name string) (model.Model, error) {
			if name != "anthropic/scripted" {
				return nil, errors.New("unknown")
			}
			return w.model.Anthropic(), nil
		}
	})
	s := p.create()
	w.fails(s.SetModel(w.ctx, "other"), arenaerr.NoModel)
	w.fails(s.SetThinking(w.ctx, "deep"), arenaerr.Validation)
	w.must(errors.Join(s.SetModel(w.ctx, "anthropic/scripted"), s.SetActiveTools(w.ctx, []string{"peek", "absent"}), s.SetName(w.ctx, " A  name ")))
	s.run("go")
	w.equal([]any{w.lastRequest().Anthropic, len(w.lastRequest().Tools), w.ran("off")}, []any{true, 1, 0})

	p.crash()
	s = w.start().reopen(s.ID())
	s.run("again")
	w.equal([]any{w.lastRequest().Anthropic, w.offers("work"), s.Info().Title}, []any{false, false, "A name"})
	w.contains(nth[entry.ModelReplaced](s, 1).Message, "anthropic/scripted", "openai/scripted")
	w.equal(s.snapshot().Usage, model.Usage{Input: 30, Output: 15})
}

func TestClientToolsWaitForTheirResultsAcrossARestart(t *testing.T) {
	w := onSQLite(t, arenatest.CallWithID("a", "locate", `{}`).Then(arenatest.CallWithID("b", "locate", `{}`)), say("done"), say("plain"))
	p := w.start()
	s := p.create()
	_, err := s.Submit(w.ctx, agent.Prompt{Text: "go", ClientTools: []registry.Descriptor{{Name: "bash"}}})
	w.fails(err, arenaerr.Conflict)
	_, err = s.Submit(w.ctx, agent.Prompt{Text: "go", ClientTools: []registry.Descriptor{{Name: "locate"}}})
	w.must(err)
	w.equal(string(nth[entry.InputRequested](s, 1).ClientParams), "{}")
	p.crash()

	s = w.start().reopen(s.ID())
	w.fails(s.Supply(w.ctx, entry.ResultSupplied{CallID: "a", Output: json.RawMessage(`Oslo`)}), arenaerr.Validation)
	w.must(s.Supply(w.ctx, entry.ResultSupplied{CallID: "b", Failure: "no signal"}))
	w.fails(s.Supply(w.ctx, entry.ResultSupplied{CallID: "b", Failure: "twice"}), arenaerr.Conflict)
	w.must(s.Supply(w.ctx, entry.ResultSupplied{CallID: "a", Output: json.RawMessage(`"Oslo"`)}))
	s.ends(1, entry.Succeeded)
	w.equal(s.results()[0], `"Oslo"`)
	w.contains(s.results()[1], "no signal")
	s.run("next")
	w.equal(w.offers("locate"), false)
}

func TestAnImportedHistoryIsMendedAndGoesOn(t *testing.T) {
	w := inMemory(t, say("done"))
	twice := []model.ToolCall{{ID: "x", Name: "work", Arguments: "{}"}, {ID: "x", Name: "work", Arguments: "{}"}}
	s := w.start().create(agent.SessionOptions{History: []model.Message{
		{Role: model.User, Content: "before"},
		{Role: model.Assistant, ToolCalls: twice},
		{Role: model.Tool, ToolCallID: "x", Content: "kept"},
		{Role: model.Tool, ToolCallID: "stray", Content: "also kept"},
	}})
	s.run("go")
	w.contains(string(w.lastRequest().Body), `"kept"`, "outcome is unknown", "also kept")
	w.equal([]any{s.snapshot().Imported, w.ran("")}, []any{6, 0})
}

func TestWithChangesOneHandleAndSetSetupTheSession(t *testing.T) {
	write := func(name string) arenatest.Reply {
		return use("write_file", map[string]string{"path": name, "content": "x"})
	}
	w := inMemory(t, write("a").Then(use("risky", job{Key: "r"})), say("1"), write("b"), say("2"), write("c"), say("3"))
	stored, other := t.TempDir(), agent.Setup{Workspace: t.TempDir(), Unattended: true}
	p := w.start()
	s := p.create(agent.SessionOptions{Setup: agent.Setup{Workspace: stored}})
	session{s.With(other), w}.run("go")
	s.run("go")
	_, err := s.SetSetup(w.ctx, other)
	w.must(err)
	p.reopen(s.ID()).run("go")
	for name, dir := range map[string]string{"a": other.Workspace, "b": stored, "c": other.Workspace} {
		_, err := os.Stat(filepath.Join(dir, name))
		w.must(err)
	}
	w.equal(w.ran("r"), 0)
}

func TestSkipLeavesAQuestionUnansweredAndDeniesAnApproval(t *testing.T) {
	w := inMemory(t, askColour.Then(use("risky", job{Key: "r"})), say("done"))
	s := w.start().create()
	s.submit("go")
	for n := range 2 {
		w.must(s.Skip(w.ctx, nth[entry.InputRequested](s, n+1).RequestID, "someone"))
	}
	s.ends(1, entry.Succeeded)
	w.contains(s.results()[0], `"skipped":true`)
	w.equal(w.ran("r"), 0)
}

func TestAnEquippedGuestIsNotHeldUpByTheTurnOfADeadProcess(t *testing.T) {
	w := onSQLite(t)
	owner := w.start(asGuest)
	s := w.start(asGuest, equipped(agent.Equipment{})).reopen(held(w, owner).ID())
	_, err := s.Submit(w.ctx, agent.Prompt{Text: "too soon"})
	w.fails(err, arenaerr.Busy)
	owner.crash()
	w.equal(s.run("now"), "ok")
}

func TestASharedToolKnowsItsSession(t *testing.T) {
	w := inMemory(t)
	whose := executor.Func("whose", "", func(ctx context.Context, _ job) (string, error) { return agent.SessionID(ctx), nil })
	p := w.start(func(o *agent.Options) { o.Runtime.ToolExecutor = whose })
	for _, id := range []string{"first", "second"} {
		w.equal(p.create(agent.SessionOptions{ID: id}).call("1", "whose").StructuredContent.Text(), id)
	}
	w.equal(agent.SessionID(w.ctx), "")
}
