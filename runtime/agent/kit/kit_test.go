package kit_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// start returns a kit as a server has one. Its one tool, risky, needs approval.
func start(t testing.TB, m model.Model, db store.Store, options kit.Options) (context.Context, *kit.Kit) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	t.Cleanup(cancel)
	k := must(kit.New(ctx, agent.Options{Model: m, Store: db, SessionsDir: t.TempDir(), Runtime: runtime.Options{
		ToolExecutor: executor.Func("risky", "", func(context.Context, struct{}) (string, error) { return "it ran", nil }),
		Logger:       slog.New(slog.DiscardHandler),
		Policy: runtime.PolicyFunc(func(_ context.Context, r runtime.Request) runtime.Decision {
			if r.Tool.Name == "risky" {
				return runtime.Decision{Effect: runtime.Ask}
			}
			return runtime.Decision{Effect: runtime.Allow}
		}),
	}}, options))
	t.Cleanup(func() { must(0, k.Close(context.Background())) })
	return ctx, k
}

func offers(r arenatest.ModelRequest, name string) bool {
	return slices.ContainsFunc(r.Tools, func(tool registry.Descriptor) bool { return tool.Name == name })
}

// delegating is a model that has a sub-agent call risky, and passes the outcome up.
func delegating(t *testing.T) model.Model {
	server := arenatest.NewModelServer(t)
	server.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		switch {
		case r.Last().Role == model.Tool:
			return arenatest.Say(r.Last().Content)
		case offers(r, "spawn_agents"):
			return arenatest.Call("spawn_agents", `{"agents":[{"taskName":"helper","message":"go"}]}`).Then(arenatest.Call("wait_agents", nil))
		}
		return arenatest.Call("risky", nil)
	}))
	return server.Model()
}

func first[B entry.Body](ctx context.Context, s *agent.Session) (body B) {
	for entries, err := range s.Follow(ctx, 0) {
		for _, e := range must(entries, err) {
			if found, ok := e.Body.(B); ok {
				return found
			}
		}
	}
	return body
}

func TestAClientOfTheRootAnswersForItsSubagent(t *testing.T) {
	ctx, k := start(t, delegating(t), nil, kit.Options{})
	root := must(k.Host().Create(ctx, agent.SessionOptions{}))
	receipt := must(root.Submit(ctx, agent.Prompt{Text: "go"}))
	request := first[entry.InputRequested](ctx, root)
	if asked := request.Questions[0].Question; !strings.Contains(asked, "helper") || !strings.Contains(asked, "Allow risky?") {
		t.Errorf("the root was asked %q", asked)
	}
	if pending := must(k.Host().Pending(ctx)); len(pending) != 1 || pending[0].Name != "risky" || pending[0].Approval == nil {
		t.Errorf("an operator sees %+v", pending)
	}
	original := must(k.Original(ctx, agent.Request{InputRequested: request}))
	if rule := must(root.ApproveAlways(ctx, request.RequestID, "the user")); !strings.Contains(fmt.Sprint(rule), "risky") {
		t.Errorf("it remembered %+v", rule)
	}
	if text := must(root.Await(ctx, receipt)); !strings.Contains(text, "it ran") {
		t.Errorf("the root heard %s", text)
	}
	child := must(k.Subagents(ctx, root.ID()))[0].Session
	if by := first[entry.Audited](ctx, must(k.Host().Open(ctx, child))).AnsweredBy; by != "the user" || original.Session != child {
		t.Errorf("the audit trail says that %q answered", by)
	}
	if listed := must(k.Host().List(ctx, store.Query{})); len(listed) != 1 {
		t.Errorf("%d sessions are listed", len(listed))
	}
}

func TestDeletingASessionEndsAndRemovesAllThatIsItsOwn(t *testing.T) {
	db := store.NewMemory()
	ctx, k := start(t, delegating(t), db, kit.Options{})
	root := must(k.Host().Create(ctx, agent.SessionOptions{}))
	must(k.Todos().Add(ctx, root.ID(), "a step"))
	must(root.Submit(ctx, agent.Prompt{Text: "go"}))
	first[entry.InputRequested](ctx, root)
	must(0, root.Delete(ctx))
	must(0, k.Close(ctx))
	if left, todos := must(db.List(ctx, store.Query{WithHidden: true})), must(k.Todos().Items(ctx, root.ID())); len(left)+len(todos) > 0 {
		t.Errorf("left are %v and %v", left, todos)
	}
}

func TestASubagentDoesNotOutliveItsProcess(t *testing.T) {
	db := store.NewMemory()
	m := delegating(t)
	ctx, k := start(t, m, db, kit.Options{})
	root := must(k.Host().Create(ctx, agent.SessionOptions{}))
	must(root.Submit(ctx, agent.Prompt{Text: "go"}))
	first[entry.InputRequested](ctx, root)
	must(0, errors.Join(db.Close(), k.Close(ctx)))

	ctx, k = start(t, m, db.Join(), kit.Options{})
	helper := must(k.Subagents(ctx, root.ID()))[0]
	if helper.Status != kit.Interrupted {
		t.Errorf("it is %s", helper.Status)
	}
	child := must(k.Host().Open(ctx, helper.Session))
	if ended := first[entry.TurnEnded](ctx, child); ended.Outcome != entry.Interrupted || len(must(k.Host().Pending(ctx))) > 0 {
		t.Errorf("its turn ended as %+v", ended)
	}
}

func TestShutdownInterruptsAParentThatWaits(t *testing.T) {
	db := store.NewMemory()
	m := delegating(t)
	ctx, k := start(t, m, db, kit.Options{})
	root := must(k.Host().Create(ctx, agent.SessionOptions{}))
	must(root.Submit(ctx, agent.Prompt{Text: "go"}))
	first[entry.InputRequested](ctx, root)
	must(0, errors.Join(k.Close(ctx), db.Close()))

	ctx, k = start(t, m, db.Join(), kit.Options{})
	ended := first[entry.TurnEnded](ctx, must(k.Host().Open(ctx, root.ID())))
	if pending := must(k.Host().Pending(ctx)); ended.Outcome != entry.Interrupted || ended.Usage.Output != 5 || len(pending) > 0 {
		t.Errorf("the turn ended as %+v, and left %v", ended, pending)
	}
}

func TestWhatEachKindOfSessionGets(t *testing.T) {
	server, project := arenatest.NewModelServer(t), t.TempDir()
	server.Otherwise(arenatest.Say("ok"))
	must(0, os.WriteFile(filepath.Join(project, "AGENTS.md"), []byte("Use tabs."), 0o600))
	ctx, k := start(t, server.Model(), nil, kit.Options{Project: project, BareProfiles: []string{"bare"}})
	for name, tc := range map[string]struct {
		options      agent.SessionOptions
		path         bool
		todo, memory bool
	}{
		"in a copy":       {agent.SessionOptions{Setup: agent.Setup{Virtual: true}}, true, true, false},
		"of a named user": {agent.SessionOptions{User: "someone"}, false, true, true},
		"bare":            {agent.SessionOptions{Setup: agent.Setup{Virtual: true, Profile: "bare"}}, false, false, false},
	} {
		tc.options.CopyFrom = project
		must(must(k.Host().Create(ctx, tc.options)).Run(ctx, agent.Prompt{Text: "go"}))
		r := server.Requests()[len(server.Requests())-1]
		path := strings.Contains(r.Messages[0].Content, `path="/home/user/AGENTS.md"`)
		if path != tc.path || offers(r, "todo") != tc.todo || offers(r, "save_memory") != tc.memory || offers(r, "read_skill") {
			t.Errorf("a session %s sent %s", name, r.Body)
		}
	}
}

func TestAModelOfAnotherProviderGetsOnlyItsOwnKey(t *testing.T) {
	env := map[string]string{"ARENA_MODEL": "anthropic/one", "ARENA_API_KEY": "the first's"}
	getenv := func(name string) string { return env[name] }
	named := kit.Models(must(model.FromEnv("", getenv)), getenv)
	for _, name := range []string{"two", "anthropic/two"} {
		if found := must(named(name)); found.Name() != "anthropic/two" {
			t.Errorf("%s gave %s", name, found.Name())
		}
	}
	if _, err := named("openai/three"); !errors.Is(err, arenaerr.NoModel) {
		t.Errorf("without a key of its own, it gave %v", err)
	}
	server := arenatest.NewModelServer(t, arenatest.Say("ok"))
	env["OPENAI_BASE_URL"], env["OPENAI_API_KEY"] = server.URL, "own-key"
	must(must(named("openai/three")).Stream(t.Context(), model.Request{Messages: []model.Message{{Role: model.User, Content: "go"}}}, func(model.Delta) error { return nil }))
	if key := server.Requests()[0].Header.Get("Authorization"); key != "Bearer own-key" {
		t.Errorf("it was sent %q", key)
	}
}

// BenchmarkFirstTurn is a new session's turn of one step, with the equipment and without.
func BenchmarkFirstTurn(b *testing.B) {
	for name, profile := range map[string]string{"equipped": "", "bare": "bare"} {
		b.Run(name, func(b *testing.B) {
			ctx, k := start(b, silent{}, nil, kit.Options{Home: b.TempDir(), BareProfiles: []string{"bare"}})
			setup := agent.Setup{Workspace: b.TempDir(), Profile: profile}
			for b.Loop() {
				must(must(k.Host().Create(ctx, agent.SessionOptions{Setup: setup})).Run(ctx, agent.Prompt{Text: "go"}))
			}
		})
	}
}

type silent struct{}

func (silent) Name() string { return "silent" }

func (silent) Stream(context.Context, model.Request, func(model.Delta) error) (model.Reply, error) {
	return model.Reply{}, nil
}
