package coding_test

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/coding"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/observe"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestEventsNestAndHaveArrivedWhenPromptReturns(t *testing.T) {
	w := newWorld(t, arenatest.Think("Hm.").Then(use("gate", nil)), arenatest.Status(503, "busy"), say("Do", "ne."))
	tool, open := gate("gate")
	s := w.create(coding.Options{Tools: tools(tool)})
	s.Subscribe(func(event events.Event) {
		if _, first := event.(coding.TurnStart); first {
			panic("a faulty listener")
		}
	})
	events.Subscribe(s.Events(), func(coding.ToolUpdate) { close(open) })
	s.Subscribe(func(events.Event) { t.Error("an event came after unsubscribe") })()
	s.prompt("go")
	w.equal(s.story(), "TurnStart StepStart [user ] [assistant MessageUpdate ] ToolStart ToolUpdate ToolEnd [tool ] StepEnd "+
		"StepStart [assistant RetryStart MessageUpdate RetryEnd ] StepEnd TurnEnd")
	end := await[coding.TurnEnd](s, nil)
	w.equal([]any{end.Err, len(end.Messages), end.Messages[3].Content, end.Usage.Input}, []any{nil, 4, "Done.", 20})
	w.equal([]string{string(await[coding.ToolStart](s, nil).Params), await[coding.StepEnd](s, nil).Results[0].Content}, []string{"{}", `"through"`})
	w.equal(await[coding.RetryEnd](s, nil), coding.RetryEnd{Success: true, Attempt: 1})
}

func TestAbortGivesEveryStartItsEndAndLeavesTheSessionUsable(t *testing.T) {
	w := newWorld(t, use("gate", nil).Then(use("gate", nil)), say("again"))
	tool, _ := gate("gate")
	s := w.create(coding.Options{Tools: tools(tool)})
	w.must(s.Abort(w.ctx))
	events.Subscribe(s.Events(), func(coding.ToolUpdate) {
		if _, err := s.Submit(w.ctx, agent.Prompt{Text: "too soon"}); !errors.Is(err, arenaerr.Busy) {
			t.Errorf("a second prompt gave %v", err)
		}
		if err := s.Abort(w.ctx); err != nil {
			t.Error(err)
		}
	})
	_, err := s.Prompt(w.ctx, "go")
	w.fails(err, arenaerr.Cancelled)
	w.equal(s.story(), "TurnStart StepStart [user ] [assistant MessageUpdate ] ToolStart ToolUpdate ToolEnd [tool ] ToolStart ToolEnd [tool ] StepEnd TurnEnd")
	w.equal(s.prompt("go"), "again")
}

func TestAFinalFailureIsThePromptsError(t *testing.T) {
	w := newWorld(t, arenatest.Status(500, "down"), arenatest.Status(400, "refused"))
	s := w.create(coding.Options{})
	_, err := s.Prompt(w.ctx, "go")
	w.fails(err, arenaerr.Model)
	w.equal(s.story(), "TurnStart StepStart [user ] [assistant RetryStart RetryEnd ] StepEnd TurnEnd")
	w.equal(await[coding.RetryEnd](s, nil).Success, false)
}

func TestSteeringAndFollowUpsJoinTheRunningTurn(t *testing.T) {
	w := newWorld(t, use("gate", nil), say("steered"), say("followed"), say("summary"))
	tool, open := gate("gate")
	s := w.create(coding.Options{Tools: tools(tool)})
	events.Subscribe(s.Events(), func(coding.ToolUpdate) {
		_, followed := s.FollowUp(w.ctx, agent.Prompt{Text: "then this"})
		_, steered := s.Steer(w.ctx, agent.Prompt{Text: "mind this"})
		if close(open); followed != nil || steered != nil {
			t.Error(followed, steered)
		}
	})
	w.equal(s.prompt("go"), "followed")
	w.equal(w.model.Requests()[1].Last().Content, "mind this")
	await(s, func(e coding.MessageEnd) bool { return e.Purpose == entry.FollowUp && e.Text == "then this" })
	w.equal(len(arenatest.EventsOf[coding.TurnEnd](s.seen)), 1)

	_, err := s.Compact(w.ctx, "")
	w.must(err)
	w.equal(await[coding.CompactionStart](s, nil).Reason, entry.Manual)
	w.equal(await[coding.CompactionEnd](s, nil).Summary, "summary")
}

func TestCloseEndsTheTurnAndDropsTheQueue(t *testing.T) {
	w := newWorld(t, use("gate", nil))
	tool, _ := gate("gate")
	s := w.create(coding.Options{Tools: tools(tool)})
	failure := make(chan error)
	go func() {
		_, err := s.Prompt(w.ctx, "go")
		failure <- err
	}()
	await[coding.ToolUpdate](s, nil)
	_, err := s.Enqueue(w.ctx, agent.Prompt{Text: "never"})
	w.must(errors.Join(err, s.Close(w.ctx), s.Close(w.ctx)))
	w.fails(<-failure, arenaerr.Cancelled)
	w.equal(arenatest.EventsOf[coding.TurnEnd](s.seen)[0].Outcome, entry.Cancelled)

	now, err := w.create(coding.Options{Storage: coding.Resume("", s.ID())}).Snapshot(w.ctx)
	w.must(err)
	w.equal([]int{len(now.Queue), len(w.model.Requests())}, []int{0, 1})
}

func TestApprovalsGoToTheCallback(t *testing.T) {
	w := newWorld(t)
	verdicts := []coding.Verdict{coding.Deny, -1, coding.Allow, coding.AllowAlways}
	var asked atomic.Int32
	s := w.create(coding.Options{Env: map[string]string{"WORD": "per-session"}, Approve: func(_ context.Context, r agent.Request) coding.Verdict {
		if verdict := verdicts[asked.Add(1)-1]; verdict >= 0 && r.Name == "bash" {
			return verdict
		}
		panic("a faulty callback")
	}})
	for i, want := range []string{"denied", "denied", "per-session", "per-session", "per-session"} {
		w.model.Script(use("bash", object{"command": "printenv WORD"}), say("ok"))
		s.prompt("go")
		w.contains(s.results()[i], want)
	}
	w.equal([]any{asked.Load(), os.Getenv("WORD")}, []any{int32(4), ""})

	w.model.Script(use("bash", object{"command": "echo ran"}), say("ok"))
	s = w.create(coding.Options{})
	s.prompt("with no callback")
	w.contains(s.results()[0], "denied")
	w.equal(offers(w.last(), "ask_user"), false)
}

func TestQuestionsGoToTheCallback(t *testing.T) {
	ask := use("ask_user", `{"questions":[{"id":"colour","question":"Which?","options":[{"id":"red","label":"Red"},{"id":"blue","label":"Blue"}]}]}`)
	w, options := newWorld(t, ask, ask, ask, say("ok")), make(chan string, 3)
	for _, option := range []string{"blue", "", "no such option"} {
		options <- option
	}
	s := w.create(coding.Options{AskUser: func(_ context.Context, r agent.Request) ([]executor.Answer, error) {
		if option := <-options; option != "" {
			return []executor.Answer{{QuestionID: r.Questions[0].ID, OptionID: option}}, nil
		}
		return nil, errors.New("cancelled")
	}})
	s.prompt("go")
	for i, want := range []string{`"blue"`, `"skipped":true`, `"skipped":true`} {
		w.contains(s.results()[i], want)
	}
}

func TestTodosAreAListAnEventAndAWidget(t *testing.T) {
	w := newWorld(t, use("todo", object{"action": "create", "items": []string{"Read", "Write"}}), use("todo", object{"action": "update", "id": 1, "status": "done"}), say("ok"))
	s := w.create(coding.Options{})
	s.prompt("go")
	items, err := s.Todos(w.ctx)
	w.must(err)
	w.equal(items, []todo.Item{{ID: 1, Text: "Read", Status: todo.Done}, {ID: 2, Text: "Write", Status: todo.Pending}})
	w.equal(arenatest.EventsOf[coding.TodosChanged](s.seen)[1].Items, items)
	w.contains(string(await[widget.Updated](s, nil).Config.Props), "1 / 2")
	others, err := w.create(coding.Options{}).Todos(w.ctx)
	w.must(errors.Join(err, s.ClearTodos(w.ctx)))
	w.equal([]any{len(others), await[widget.Unmounted](s, nil).WidgetID}, []any{0, todo.WidgetID})
}

func TestAMemoryReachesTheNextSessionInTheProject(t *testing.T) {
	w := newWorld(t, use("save_memory", object{"scope": "project", "content": "The tests need a database."}))
	w.model.Otherwise(say("ok"))
	w.create(coding.Options{}).prompt("go")
	w.create(coding.Options{}).prompt("go")
	w.contains(w.system(), "The tests need a database.")
	w.create(coding.Options{Without: kit.Features()}).prompt("go")
	w.lacks(string(w.last().Body), "database", "save_memory", "spawn_agents", "run_in_background", `"todo"`)
	w.dir = t.TempDir()
	w.create(coding.Options{}).prompt("go")
	w.lacks(w.system(), "database")
}

func TestObserversHearOfATurnButNotWhatWasSaid(t *testing.T) {
	w := newWorld(t, say("a private reply"))
	var records []observe.Record
	hub, err := observe.New(observe.Options{Routes: []observe.Route{{Adapter: observe.AdapterFunc(func(r observe.Record) { records = append(records, r) })}}})
	w.must(err)
	s := w.create(coding.Options{Observations: hub})
	s.prompt("a private prompt")
	w.must(errors.Join(s.Close(w.ctx), hub.Close(w.ctx)))
	w.contains(w.encoded(records), s.ID())
	w.lacks(w.encoded(records), "private")
}

func TestExportHTMLWritesIntoTheFolder(t *testing.T) {
	w := newWorld(t, say("**Bold**"))
	s := w.create(coding.Options{Storage: coding.InMemory("")})
	s.prompt("go")
	path, err := s.ExportHTML(w.ctx, "")
	w.must(err)
	page, err := os.ReadFile(path)
	w.must(err)
	w.contains(path+string(page), w.dir, "<strong>Bold</strong>")
}
