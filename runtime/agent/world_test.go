package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
	arenatest "github.com/arena/arena/testing"
)

// patience is how long a test waits for something that must happen.
const patience = 30 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// tester is what a test and a property have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// world is one set of stored sessions, with a model and tools, on which any
// number of processes can be started.
type world struct {
	t     tester
	ctx   context.Context
	dir   string
	model *arenatest.ModelServer
	open  func() store.Store

	holding chan string   // gets the key of each call that holds
	release chan struct{} // lets one of them return

	mu   sync.Mutex
	runs map[string]int // by key
}

// onSQLite returns a world whose model plays script.
func onSQLite(t testing.TB, script ...arenatest.Reply) *world {
	w := newWorld(t, t.TempDir(), arenatest.NewModelServer(t, script...))
	w.useSQLite()
	return w
}

func inMemory(t testing.TB, script ...arenatest.Reply) *world {
	return newWorld(t, t.TempDir(), arenatest.NewModelServer(t, script...))
}

func newWorld(t tester, dir string, server *arenatest.ModelServer) *world {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	data := store.NewMemory()
	return &world{
		t: t, ctx: ctx, dir: dir, model: server, open: func() store.Store { return data.Join() },
		holding: make(chan string, 1000), release: make(chan struct{}), runs: map[string]int{},
	}
}

func (w *world) useSQLite() {
	w.open = func() store.Store {
		opened, err := sqlite.Open(w.ctx, filepath.Join(w.dir, "arena.db"), sqlite.Options{})
		w.must(err)
		return opened
	}
}

// wrapStores puts each process's store behind wrap.
func (w *world) wrapStores(wrap func(store.Store) store.Store) {
	open := w.open
	w.open = func() store.Store { return wrap(open()) }
}

type job struct {
	Key   string `json:"key,omitempty"`
	Hold  bool   `json:"hold,omitempty"`
	Bytes int    `json:"bytes,omitempty"`
}

func (w *world) work(ctx context.Context, j job) (string, error) {
	w.mu.Lock()
	w.runs[j.Key]++
	w.mu.Unlock()
	if j.Hold {
		w.holding <- j.Key
		select {
		case <-w.release:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	return "did " + j.Key + strings.Repeat("x", j.Bytes), nil
}

func (w *world) ran(key string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.runs[key]
}

// tools are the built-in ones and a few that count their runs. The policy asks
// about those whose names start with "risky".
func (w *world) tools() *executor.Mux {
	peek, riskyPeek := executor.Func("peek", "", w.work), executor.Func("risky_peek", "", w.work)
	peek.Hints.ReadOnly, riskyPeek.Hints.ReadOnly = true, true
	script := executor.Func("script", "", func(ctx context.Context, j job) (executor.ToolResult, error) {
		return executor.CallFrom(ctx).Tool(ctx, "risky", j), nil
	})
	tools, err := executor.NewMux(append(builtin.Tools(builtin.Options{}),
		executor.Func("work", "", w.work), executor.Func("risky", "", w.work), peek, riskyPeek, script)...)
	w.must(err)
	return tools
}

func askAboutRisks(_ context.Context, request runtime.Request) runtime.Decision {
	if strings.HasPrefix(request.Tool.Name, "risky") {
		return runtime.Decision{Effect: runtime.Ask, Rule: "risks"}
	}
	return runtime.Decision{Effect: runtime.Allow, Rule: "rest"}
}

// process is a host with a store handle of its own.
type process struct {
	*agent.Host
	*world
}

func (w *world) start(changes ...func(*agent.Options)) process {
	options := agent.Options{
		Model: w.model.Model(), Store: w.open(), SessionsDir: filepath.Join(w.dir, "sessions"),
		Runtime: runtime.Options{
			ToolExecutor: w.tools(), WidgetTypes: builtin.WidgetTypes(),
			Policy: runtime.PolicyFunc(askAboutRisks), Logger: slog.New(slog.DiscardHandler),
		},
	}
	for _, change := range changes {
		change(&options)
	}
	host, err := agent.NewHost(w.ctx, options)
	w.must(err)
	p := process{host, w}
	w.t.Cleanup(p.shutDown)
	return p
}

func asGuest(o *agent.Options) { o.Guest = true }

func (p process) shutDown() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	p.must(p.Close(ctx))
	p.must(p.Store().Close())
}

// crash takes the store away, so that the host can record nothing more.
func (p process) crash() {
	p.must(p.Store().Close())
	p.shutDown()
}

// session is a handle whose helpers fail the test.
type session struct {
	*agent.Session
	*world
}

func (p process) create(options ...agent.SessionOptions) session {
	s, err := p.Create(p.ctx, append(options, agent.SessionOptions{})[0])
	p.must(err)
	return session{s, p.world}
}

func (p process) reopen(id string) session {
	p.t.Helper()
	s, err := p.Open(p.ctx, id)
	p.must(err)
	return session{s, p.world}
}

func (s session) submit(text string) agent.Receipt {
	s.t.Helper()
	receipt, err := s.Submit(s.ctx, agent.Prompt{Text: text})
	s.must(err)
	return receipt
}

func (s session) run(text string) string {
	s.t.Helper()
	reply, err := s.Run(s.ctx, agent.Prompt{Text: text})
	s.must(err)
	return reply
}

func (s session) cancel() {
	s.t.Helper()
	cancelled, err := s.Cancel(s.ctx)
	s.must(err)
	s.equal(cancelled, true)
}

func (s session) call(id, name string) runtime.ToolResult {
	return s.Call(s.ctx, runtime.Call{ID: id, Name: name, Params: json.RawMessage(`{"key": "` + id + `"}`)})
}

func (s session) snapshot() agent.Snapshot {
	s.t.Helper()
	now, err := s.Snapshot(s.ctx)
	s.must(err)
	return now
}

func (s session) history() (messages []model.Message) {
	s.t.Helper()
	for message, err := range s.snapshot().Messages(s.ctx) {
		s.must(err)
		messages = append(messages, message)
	}
	return messages
}

// results returns what the model reads of each call.
func (s session) results() (outputs []string) {
	for _, message := range s.history() {
		if message.Role == model.Tool {
			outputs = append(outputs, message.Content)
		}
	}
	return outputs
}

func (s session) entries() (entries []entry.Entry) {
	s.t.Helper()
	for e, err := range s.Entries(s.ctx, 0, 0) {
		s.must(err)
		entries = append(entries, e)
	}
	return entries
}

func (p process) audit(session string) (trail []agent.AuditEntry) {
	for line, err := range p.Audit(p.ctx, agent.AuditQuery{Session: session}) {
		p.must(err)
		trail = append(trail, line)
	}
	return trail
}

// all returns the bodies of type B that the log has now.
func all[B entry.Body](s session) (bodies []B) {
	for _, e := range s.entries() {
		if body, ok := e.Body.(B); ok {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// nth waits for the log's nth body of type B, counted from 1.
func nth[B entry.Body](s session, n int) (body B) {
	s.t.Helper()
	for entries, err := range s.Follow(s.ctx, 0) {
		if err != nil {
			s.t.Fatalf("waiting for %T: %v", body, err)
		}
		for _, e := range entries {
			if found, ok := e.Body.(B); ok {
				if n--; n == 0 {
					return found
				}
			}
		}
	}
	return body
}

// ends waits for the nth turn's end, and checks its outcome and the whole log.
func (s session) ends(n int, want entry.Outcome) {
	s.t.Helper()
	if ended := nth[entry.TurnEnded](s, n); ended.Outcome != want {
		s.t.Fatalf("turn %d ended as %s (%v), want %s", n, ended.Outcome, ended.Error, want)
	}
	s.verify()
}

func receive[T any](w *world, c <-chan T) (value T) {
	w.t.Helper()
	select {
	case value = <-c:
	case <-w.ctx.Done():
		w.t.Fatalf("nothing arrived")
	}
	return value
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("unexpected error: %v", err)
	}
}

func (w *world) fails(err error, code arenaerr.Code) {
	w.t.Helper()
	if err == nil || arenaerr.From(err, "").Code != code {
		w.t.Fatalf("got the error %v, want one with the code %s", err, code)
	}
}

func (w *world) equal(got, want any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Fatalf("(-want +got)\n%.4000s", diff)
	}
}

func (w *world) contains(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Fatalf("%.1000q lacks %q", text, part)
		}
	}
}

func (w *world) lastRequest() arenatest.ModelRequest {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

func (w *world) encoded(value any) string {
	data, err := json.Marshal(value)
	w.must(err)
	return string(data)
}

var (
	say = arenatest.Say
	use = arenatest.Call

	askColour = use("ask_user", `{"questions":[{"id":"colour","question":"Which?","options":[{"id":"red","label":"Red"},{"id":"blue","label":"Blue"}]}]}`)
	red       = []executor.Answer{{QuestionID: "colour", OptionID: "red"}}
)

func showTable(id string, n int) arenatest.Reply {
	return use("show_widget", fmt.Sprintf(`{"widgetId":%q,"widgetType":"table","props":{"columns":[{"key":"n"}],"rows":[{"n":%d}]}}`, id, n))
}
