package arenatest_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/arena/arena/executor"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

var sampleCall = arenatest.SampleCall{Name: "tool", Params: json.RawMessage(`{"N":1}`)}

func checkExecutor(t *testing.T, subject executor.ToolExecutor) {
	arenatest.TestExecutor(t, func(*testing.T) executor.ToolExecutor { return subject }, sampleCall)
}

// flawed is a widget runtime that works as the fake does, unless flaw says it has
// dealt with a call.
type flawed struct {
	arenatest.WidgetRuntime
	flaw widgetFlaw
}

type widgetFlaw func(ctx context.Context, w *arenatest.WidgetRuntime, method arenatest.WidgetMethod, i widget.Instance) (bool, error)

func (f *flawed) Mount(ctx context.Context, i widget.Instance) error {
	if done, err := f.flaw(ctx, &f.WidgetRuntime, arenatest.Mount, i); done {
		return err
	}
	return f.WidgetRuntime.Mount(ctx, i)
}

func (f *flawed) Update(ctx context.Context, i widget.Instance) error {
	if done, err := f.flaw(ctx, &f.WidgetRuntime, arenatest.Update, i); done {
		return err
	}
	return f.WidgetRuntime.Update(ctx, i)
}

func checkWidgetRuntime(t *testing.T, flaw widgetFlaw) {
	arenatest.TestWidgetRuntime(t, func(*testing.T) arenatest.WidgetSubject {
		subject := &flawed{flaw: flaw}
		return arenatest.WidgetSubject{Runtime: subject, Drawn: func() map[string]int64 {
			revisions := map[string]int64{}
			for _, instance := range subject.Drawn() {
				revisions[instance.ID] = instance.Revision
			}
			return revisions
		}}
	}, widget.Config{Type: "note"})
}

func TestSoundPartsKeepTheirContracts(t *testing.T) {
	checkExecutor(t, new(arenatest.Executor).Return("tool", 1))
	checkExecutor(t, executor.Func("tool", "", func(ctx context.Context, in struct{ N int }) (int, error) { return in.N, ctx.Err() }))
	checkWidgetRuntime(t, func(ctx context.Context, _ *arenatest.WidgetRuntime, _ arenatest.WidgetMethod, _ widget.Instance) (bool, error) {
		return ctx.Err() != nil, ctx.Err()
	})
}

// brokenParts maps a clause to a run of its suite on a part that breaks it.
func brokenParts() map[string]func(*testing.T) {
	tool := func(run func(context.Context, json.RawMessage) error) func(*testing.T) {
		return func(t *testing.T) {
			checkExecutor(t, new(arenatest.Executor).Handle("tool", func(ctx context.Context, p json.RawMessage) (any, error) { return 1, run(ctx, p) }))
		}
	}
	ignoring := func(ignored func(arenatest.WidgetMethod, widget.Instance, []widget.Instance) bool) func(*testing.T) {
		return func(t *testing.T) {
			checkWidgetRuntime(t, func(_ context.Context, w *arenatest.WidgetRuntime, m arenatest.WidgetMethod, i widget.Instance) (bool, error) {
				return ignored(m, i, w.Drawn()), nil
			})
		}
	}
	var busy sync.Mutex
	return map[string]func(*testing.T){
		"refuses_an_unknown_name": func(t *testing.T) {
			checkExecutor(t, executor.Switch(func(context.Context, string, json.RawMessage) (any, error) { return 1, nil }))
		},
		"succeeds_in_a_runtime": tool(func(context.Context, json.RawMessage) error { return io.EOF }),
		"leaves_params_alone":   tool(func(_ context.Context, p json.RawMessage) error { clear(p); return nil }),
		"survives_odd_arguments": tool(func(_ context.Context, p json.RawMessage) error {
			_ = p[3]
			return nil
		}),
		"returns_once_cancelled": tool(func(ctx context.Context, _ json.RawMessage) error {
			if ctx.Err() != nil {
				panic("cancelled")
			}
			return nil
		}),
		"takes_calls_at_once": tool(func(context.Context, json.RawMessage) error {
			if !busy.TryLock() {
				return errors.New("busy")
			}
			defer busy.Unlock()
			time.Sleep(20 * time.Millisecond) // the work, during which it is busy
			return nil
		}),
		"mounts,_updates_and_unmounts": ignoring(func(m arenatest.WidgetMethod, _ widget.Instance, _ []widget.Instance) bool {
			return m == arenatest.Update
		}),
		"keeps_widgets_apart": ignoring(func(m arenatest.WidgetMethod, _ widget.Instance, drawn []widget.Instance) bool {
			return m == arenatest.Mount && len(drawn) > 0
		}),
		"mounts_an_id_again": ignoring(func(m arenatest.WidgetMethod, i widget.Instance, _ []widget.Instance) bool {
			return m == arenatest.Mount && i.Revision > 1
		}),
		"goes_back_after_an_unrecorded_update": ignoring(func(m arenatest.WidgetMethod, i widget.Instance, drawn []widget.Instance) bool {
			return m == arenatest.Update && i.Revision < drawn[0].Revision
		}),
		"takes_any_id": ignoring(func(_ arenatest.WidgetMethod, i widget.Instance, _ []widget.Instance) bool {
			return strings.Contains(i.ID, "/")
		}),
		"changes_nothing_when_it_fails": func(t *testing.T) {
			checkWidgetRuntime(t, func(ctx context.Context, w *arenatest.WidgetRuntime, m arenatest.WidgetMethod, i widget.Instance) (bool, error) {
				return m == arenatest.Mount, errors.Join(w.Update(ctx, i), w.Mount(ctx, i), ctx.Err())
			})
		},
	}
}

// A suite fails its *testing.T, so the broken parts run in a process of their own.
func TestEveryClauseCanFail(t *testing.T) {
	const variable = "ARENATEST_BROKEN_PARTS"
	if os.Getenv(variable) != "" {
		for name, run := range brokenParts() {
			t.Run(name, run)
		}
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"=1")
	out, _ := child.CombinedOutput()
	for name := range brokenParts() {
		if !strings.Contains(string(out), "--- FAIL: "+t.Name()+"/"+name+"/"+name+" ") {
			t.Errorf("%s passed a part that breaks it:\n%s", name, out)
		}
	}
}
