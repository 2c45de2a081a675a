package coding_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/agent/coding"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func TestMain(m *testing.M) {
	script.Main()
	if name := os.Getenv("FIXTURE_TOOL"); name != "" {
		serveMCP(name)
		return
	}
	goleak.VerifyTestMain(m)
}

// serveMCP offers one tool, which tells the server's process id and its GREETING.
func serveMCP(name string) {
	server := sdk.NewServer(&sdk.Implementation{Name: "fixture"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, map[string]any, error) {
			return nil, map[string]any{"pid": os.Getpid(), "greeting": os.Getenv("GREETING")}, nil
		})
	_ = server.Run(context.Background(), &sdk.StdioTransport{})
}

var (
	say = arenatest.Say
	use = arenatest.Call
)

type object = map[string]any

// world is a user with a home, a project and a scripted model.
type world struct {
	*testing.T
	ctx       context.Context
	home, dir string
	env       map[string]string
	model     *arenatest.ModelServer
}

func newWorld(t *testing.T, script ...arenatest.Reply) *world {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	t.Cleanup(cancel)
	w := &world{T: t, ctx: ctx, home: t.TempDir(), model: arenatest.NewModelServer(t, script...)}
	var err error
	w.dir, err = filepath.EvalSymlinks(t.TempDir())
	w.must(err)
	w.env = map[string]string{"HOME": w.home, "ARENA_MODEL": "openai/scripted", "ARENA_API_BASE": w.model.URL, "ARENA_MODEL_RETRY_MAX_MS": "1"}
	return w
}

func (w *world) options(o coding.Options) coding.Options {
	o.Dir, o.Getenv = w.dir, func(name string) string { return w.env[name] }
	return o
}

type session struct {
	*coding.Session
	w    *world
	seen *arenatest.Recorder
}

func (w *world) create(o coding.Options) session {
	w.Helper()
	return w.adopt(coding.Create(w.ctx, w.options(o)))
}

func (w *world) adopt(s *coding.Session, err error) session {
	w.Helper()
	w.must(err)
	w.Cleanup(func() { w.must(s.Close(context.Background())) })
	return session{s, w, arenatest.Record(s.Events())}
}

func (w *world) refuses(o coding.Options, code arenaerr.Code) {
	w.Helper()
	_, err := coding.Create(w.ctx, w.options(o))
	w.fails(err, code)
}

func (s session) prompt(text string) string {
	s.w.Helper()
	reply, err := s.Prompt(s.w.ctx, text)
	s.w.must(err)
	return reply
}

// results returns what the model has read of each call.
func (s session) results() (outputs []string) {
	now, err := s.Snapshot(s.w.ctx)
	s.w.must(err)
	for m, err := range now.Messages(s.w.ctx) {
		if s.w.must(err); m.Role == model.Tool {
			outputs = append(outputs, m.Content)
		}
	}
	return outputs
}

// story names the events so far, with a run of updates as one.
func (s session) story() string {
	var names []string
	for _, event := range s.seen.Events() {
		name := strings.TrimPrefix(fmt.Sprintf("%T", event), "coding.")
		if start, ok := event.(coding.MessageStart); ok {
			name = "[" + string(start.Role)
		} else if name == "MessageEnd" {
			name = "]"
		}
		names = append(names, name)
	}
	return strings.Join(slices.Compact(names), " ")
}

func await[E events.Event](s session, match func(E) bool) E {
	s.w.Helper()
	return arenatest.Await(s.w, s.seen, match)
}

// gate is a tool that returns once its channel is closed.
func gate(name string) (*executor.Tool, chan struct{}) {
	open := make(chan struct{})
	return executor.Func(name, "", func(ctx context.Context, _ struct{}) (string, error) {
		executor.CallFrom(ctx).Progress(executor.Progress{Message: "waiting"})
		select {
		case <-open:
			return "through", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}), open
}

func tools(list ...executor.ToolExecutor) []executor.ToolExecutor { return list }

func constant(name, value string) *executor.Tool {
	return executor.Func(name, "", func(context.Context, struct{}) (string, error) { return value, nil })
}

func (w *world) write(dir, name, content string) {
	w.Helper()
	path := filepath.Join(dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
}

func (w *world) last() arenatest.ModelRequest {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

func (w *world) system() string { return w.last().Messages[0].Content }

func offers(r arenatest.ModelRequest, name string) bool {
	return slices.ContainsFunc(r.Tools, func(tool registry.Descriptor) bool { return tool.Name == name })
}

func textOf(m model.Message) string {
	for _, part := range m.Parts {
		m.Content += part.Text
	}
	return m.Content
}

func (w *world) encoded(value any) string {
	data, err := json.Marshal(value)
	w.must(err)
	return string(data)
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("unexpected error: %v", err)
	}
}

func (w *world) fails(err error, code arenaerr.Code) {
	w.Helper()
	if err == nil || arenaerr.From(err, "").Code != code {
		w.Fatalf("got the error %v, want one with the code %s", err, code)
	}
}

func (w *world) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("got %.2000v\n(-want +got)\n%.2000s", got, diff)
	}
}

func (w *world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%.3000q lacks %q", text, part)
		}
	}
}

func (w *world) lacks(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Fatalf("%.3000q has %q", text, part)
		}
	}
}
