package coding_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/coding"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
	arenatest "github.com/arena/arena/testing"
)

func TestASessionInMemoryWorksInItsFolderAndStoresNothing(t *testing.T) {
	w := newWorld(t, use("write_file", object{"path": "a.txt", "content": "hi"}), say("Written."))
	s := w.create(coding.Options{Storage: coding.InMemory("mine")})
	w.equal([]string{s.prompt("Write."), s.ID()}, []string{"Written.", "mine"})
	last, err := s.LastText(w.ctx)
	w.must(err)
	written, err := os.ReadFile(filepath.Join(w.dir, "a.txt"))
	w.must(err)
	stored, err := os.ReadDir(w.home)
	w.must(err)
	w.equal([]any{last, string(written), len(stored)}, []any{"Written.", "hi", 0})
}

func TestStorageIntentsAndTheOneLiveOwner(t *testing.T) {
	w, dir := newWorld(t, say("1"), say("2")), t.TempDir()
	w.refuses(coding.Options{Storage: coding.Resume(dir, "a")}, arenaerr.NotFound)
	s := w.create(coding.Options{Storage: coding.OnDisk(dir, "a")})
	s.prompt("first")
	w.refuses(coding.Options{Storage: coding.OnDisk(dir, "a")}, arenaerr.Conflict)
	w.refuses(coding.Options{Storage: coding.Resume(dir, "a")}, arenaerr.Busy)
	w.refuses(coding.Options{Storage: coding.Resume(dir, "b")}, arenaerr.NotFound)
	w.must(s.Close(w.ctx))
	_, err := s.Prompt(w.ctx, "closed")
	w.fails(err, arenaerr.Closed)
	w.fails(s.SetName(w.ctx, "closed"), arenaerr.Closed)

	w.create(coding.Options{Storage: coding.Resume(dir, "a")}).prompt("second")
	w.equal(w.last().Messages[1].Content, "first")

	w.write(w.home, "arena.db", "This is no database, but it is long enough to be taken for the start of one.")
	w.refuses(coding.Options{Storage: coding.Resume(w.home, "a")}, arenaerr.Corrupt)
}

func TestACreationThatFailsLeavesNoSession(t *testing.T) {
	w, closed := newWorld(t), 0
	source := coding.Source{ID: "s", Close: func() error { closed++; return nil },
		Read: func(context.Context) (string, []coding.Extension, error) { return "1", nil, nil }}
	w.refuses(coding.Options{ActiveTools: []string{"read_file", "absent"}, Sources: []coding.Source{source}}, arenaerr.UnknownTool)
	w.refuses(coding.Options{Tools: tools(constant("bash", ""))}, arenaerr.Conflict)
	w.refuses(coding.Options{Agent: "absent"}, arenaerr.NotFound)
	w.refuses(coding.Options{Without: []kit.Feature{"all"}}, arenaerr.Configuration)
	w.env = map[string]string{"HOME": w.home}
	w.refuses(coding.Options{}, arenaerr.NoModel)
	_, err := coding.Catalog{Dir: filepath.Join(w.home, ".arena", "conversations")}.Recent(w.ctx)
	w.fails(err, arenaerr.NotFound)
	w.equal(closed, 1)
}

func TestAResumedSessionKeepsItsModelOrSaysWhichStandsIn(t *testing.T) {
	w := newWorld(t, say("1"), say("2"))
	s := w.create(coding.Options{Model: w.model.Anthropic(), Storage: coding.OnDisk("", "a")})
	w.must(s.Close(w.ctx))
	s = w.create(coding.Options{Storage: coding.Resume("", "a")})
	s.prompt("go")
	w.equal([]any{s.ModelFallback(), w.last().Anthropic}, []any{"", true})
	w.must(s.Close(w.ctx))

	w.env = map[string]string{"HOME": w.home, "ARENA_MODEL": "openai/scripted", "OPENAI_BASE_URL": w.model.URL, "ARENA_API_KEY": "for-the-first-alone"}
	s = w.create(coding.Options{Storage: coding.Resume("", "a")})
	w.contains(s.ModelFallback(), "anthropic/scripted", "openai/scripted")
	s.prompt("go")
	w.equal(w.last().Anthropic, false)
}

func TestModelsThinkingAndToolsChangeForLaterRequests(t *testing.T) {
	w := newWorld(t)
	w.model.Otherwise(say("ok"))
	w.env["ARENA_MODEL"] = "openai/gpt-5"
	reasoner, err := model.FromEnv("", w.options(coding.Options{}).Getenv)
	w.must(err)
	s := w.create(coding.Options{Models: []model.Model{reasoner, w.model.Anthropic()}, Thinking: model.ThinkingHigh, ActiveTools: []string{"read_file"}})
	s.prompt("go")
	w.contains(string(w.last().Body), `"reasoning_effort":"high"`)
	w.equal(len(w.last().Tools), 1)
	w.must(s.SetActiveTools(w.ctx, []string{"todo", "bash", "absent"}))
	active, err := s.ActiveTools(w.ctx)
	w.must(err)
	w.equal(active, []string{"bash", "todo"})
	for _, want := range []struct {
		id    string
		level model.Thinking
	}{{"scripted", model.ThinkingOff}, {"gpt-5", model.ThinkingHigh}} {
		_, err := s.CycleModel(w.ctx)
		w.must(err)
		level, err := s.Thinking(w.ctx)
		w.must(err)
		s.prompt("go")
		w.equal([]any{w.last().Model, level}, []any{want.id, want.level})
	}
	w.must(s.SetModel(w.ctx, "another"))
	s.prompt("go")
	w.equal(w.last().Model, "another")
}

// crashable returns options whose store can be taken away, as the death of the process would.
func crashable(o coding.Options) (_ coding.Options, crash func(session)) {
	var db store.Store
	o.Configure = func(core *agent.Options) { db = core.Store }
	return o, func(s session) {
		s.w.must(db.Close())
		s.w.fails(s.Close(s.w.ctx), arenaerr.Closed)
	}
}

func TestPlanModeHoldsAtOnceAndAfterAResume(t *testing.T) {
	edit := use("write_file", object{"path": "a.txt", "content": "b"})
	w := newWorld(t, edit, say("No."), edit, say("No."), edit, say("Yes."))
	written := func() bool {
		_, err := os.Stat(filepath.Join(w.dir, "a.txt"))
		return err == nil
	}
	s := w.create(coding.Options{Storage: coding.OnDisk("", "plan")})
	w.must(s.SetMode(w.ctx, runtime.Plan))
	s.prompt("Write")
	w.equal(written(), false)
	w.must(s.Close(w.ctx))

	s = w.create(coding.Options{Storage: coding.Resume("", "plan")})
	s.prompt("Write")
	w.equal(written(), false)
	w.must(s.SetMode(w.ctx, ""))
	s.prompt("Write")
	w.equal(written(), true)
}

func TestAMisspelledModeAllowsNoEdit(t *testing.T) {
	w := newWorld(t, use("write_file", object{"path": "a.txt", "content": "b"}), say("No."))
	s := w.create(coding.Options{Mode: "Plan"})
	s.prompt("Write")
	w.contains(s.results()[0], "plan mode")
}

func TestATildeInTheHomeIsTheUsers(t *testing.T) {
	w := newWorld(t)
	w.env["ARENA_HOME"] = "~/elsewhere"
	s := w.create(coding.Options{})
	recent, err := coding.Catalog{Dir: filepath.Join(w.home, "elsewhere", "conversations")}.Recent(w.ctx)
	w.must(err)
	w.equal(recent.ID, s.ID())
}

func TestResumeAfterACrashRunsNothingAgain(t *testing.T) {
	w := newWorld(t, use("gate", nil), say("on"))
	tool, _ := gate("gate")
	options, crash := crashable(coding.Options{Storage: coding.OnDisk("", "a"), Tools: tools(tool)})
	doomed, err := coding.Create(w.ctx, w.options(options))
	w.must(err)
	s := session{doomed, w, arenatest.Record(doomed.Events())}
	_, err = s.Submit(w.ctx, agent.Prompt{Text: "go"})
	w.must(err)
	await[coding.ToolUpdate](s, nil)
	crash(s)

	s = w.create(coding.Options{Storage: coding.Resume("", "a")})
	now, err := s.Snapshot(w.ctx)
	w.must(err)
	w.equal([]any{now.Turn == nil, now.Interruption, len(w.model.Requests())}, []any{true, agent.InterruptedWork, 1})
	w.contains(s.results()[0], "outcome is unknown")
	w.equal(s.prompt("go on"), "on")
}

func TestAnApprovalThatOutlivedItsProcessGoesToTheCallback(t *testing.T) {
	w, asked := newWorld(t, use("bash", object{"command": "echo allowed"}), say("done")), make(chan struct{})
	options, crash := crashable(coding.Options{Storage: coding.OnDisk("", "a"), Approve: func(ctx context.Context, _ agent.Request) coding.Verdict {
		close(asked)
		<-ctx.Done()
		return coding.Deny
	}})
	doomed, err := coding.Create(w.ctx, w.options(options))
	w.must(err)
	_, err = doomed.Submit(w.ctx, agent.Prompt{Text: "go"})
	w.must(err)
	<-asked
	crash(session{Session: doomed, w: w})

	s := w.create(coding.Options{Storage: coding.Resume("", "a"), Approve: func(context.Context, agent.Request) coding.Verdict { return coding.Allow }})
	w.must(s.Wait(w.ctx))
	w.contains(s.results()[0], "allowed")
}

func TestTheCatalogListsOpenAndClosedSessions(t *testing.T) {
	w, dir := newWorld(t, say("one\n reply"), say("2"), say("last")), t.TempDir()
	first := w.create(coding.Options{Storage: coding.OnDisk(dir, "first")})
	first.prompt("An opening")
	w.must(first.Close(w.ctx))
	project := w.dir
	w.dir = t.TempDir()
	second := w.create(coding.Options{Storage: coding.OnDisk(dir, "second")})
	second.prompt("Another")
	second.prompt("More")
	w.must(second.SetName(w.ctx, "Named"))

	recent, err := coding.Catalog{Dir: dir}.Recent(w.ctx)
	w.must(err)
	w.equal([]string{recent.ID, recent.Title, recent.FirstMessage, recent.LastMessage}, []string{"second", "Named", "Another", "last"})
	own, err := coding.Catalog{Dir: dir, Workspace: project}.List(w.ctx)
	w.must(err)
	w.equal([]any{len(own), own[0].Title, own[0].LastMessage, own[0].Workspace}, []any{1, "An opening", "one reply", project})
}

func TestSessionsOnAGivenKitShareItsStoreAndLeaveItRunning(t *testing.T) {
	w := newWorld(t, use("own", nil), say("1"), say("2"))
	db, err := sqlite.Open(w.ctx, filepath.Join(w.home, "shared.db"), sqlite.Options{})
	w.must(err)
	k, err := kit.New(w.ctx, agent.Options{Model: w.model.Model(), Store: db, Runtime: runtime.Options{ToolExecutor: new(executor.Mux)}}, kit.Options{Home: w.home})
	w.must(err)
	t.Cleanup(func() { w.must(errors.Join(k.Close(context.Background()), db.Close())) })
	s := w.create(coding.Options{Kit: k, Tools: tools(constant("own", "mine"))})
	s.prompt("go")
	w.refuses(coding.Options{Kit: k, Storage: coding.Resume("", s.ID())}, arenaerr.Busy)
	w.must(s.Close(w.ctx))
	_, err = s.Steer(w.ctx, agent.Prompt{Text: "closed"})
	w.fails(err, arenaerr.Closed)

	plain, err := k.Host().Open(w.ctx, s.ID())
	w.must(err)
	_, err = plain.Run(w.ctx, agent.Prompt{Text: "served"})
	w.must(err)
	w.equal([]bool{offers(w.last(), "own"), offers(w.last(), "todo")}, []bool{false, true})
	w.equal(await[coding.TurnEnd](s, nil).Outcome, entry.Succeeded)
}
