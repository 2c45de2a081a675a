package runtime_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
)

func TestNestedCallsTakeTheWholePipeline(t *testing.T) {
	var last runtime.Request
	policy := runtime.PolicyFunc(func(ctx context.Context, r runtime.Request) runtime.Decision {
		last = r
		return deciding(map[string]runtime.Effect{"inner": runtime.Deny}).Decide(ctx, r)
	})
	rt, seen := start(t, runtime.Options{Policy: policy, MaxParallel: 1}, caller("outer", "middle"), constant("inner", 1), caller("loop", "loop"))
	direct := tool("middle", registry.Hints{}, func(ctx context.Context) (any, error) { return rt.ExecuteTool(ctx, "inner", nil), nil })
	wantError(t, rt.Tools().Add(direct), nil)
	wantError(t, rt.ExecuteStep(t.Context(), step("outer"))[0].Err(), arenaerr.Denied)
	wantList(t, finishedNames(seen), "inner", "middle", "outer")
	wantList(t, append(last.Via, last.Origin), executor.Origin{Kind: executor.FromModel},
		executor.Origin{Kind: executor.FromScript, ID: "outer"}, executor.Origin{Kind: executor.FromScript, ID: "middle"})
	wantError(t, rt.ExecuteTool(t.Context(), "loop", nil).Err(), arenaerr.Limit)
}

func TestNestedCallEndsWithEitherContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hurried := tool("hurried", registry.Hints{}, func(ctx context.Context) (any, error) {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			return executor.CallFrom(ctx).Tool(ctx, "hang", nil), nil
		})
		rt, _ := start(t, runtime.Options{Timeout: time.Minute}, hurried, caller("patient", "hang"), new(arenatest.Executor).Hang("hang"))
		for name, took := range map[string]time.Duration{"hurried": time.Second, "patient": time.Minute} {
			wantEqual(t, timed(func() { wantError(t, rt.ExecuteTool(t.Context(), name, nil).Err(), arenaerr.Timeout) }), took)
		}
	})
}

func TestHandleHasNoEffectOnceTheCallHasEnded(t *testing.T) {
	var kept executor.Call
	asker := func(context.Context, runtime.Consultation, []executor.Question) (executor.Answers, error) {
		return executor.Answers{}, nil
	}
	rt, seen := start(t, runtime.Options{Asker: asker}, tool("keep", registry.Hints{}, func(ctx context.Context) (any, error) {
		kept = executor.CallFrom(ctx)
		return nil, nil
	}))
	rt.ExecuteTool(t.Context(), "keep", nil)
	kept.Progress(executor.Progress{})
	answers, _ := kept.Ask(t.Context(), nil)
	wantEqual(t, answers.Skipped, true)
	wantError(t, kept.Tool(t.Context(), "keep", nil).Err(), arenaerr.Closed)
	wantError(t, rt.Events().Wait(t.Context()), nil)
	wantList(t, seen.Names(), "sdk:ready", "tool:invoke", "tool:start", "tool:result")
}

// A deadlock here leaves every goroutine blocked, which synctest reports.
func TestHandlerOfAnyEventMayCallAToolWithOneSlot(t *testing.T) {
	for position := range 11 {
		synctest.Test(t, func(t *testing.T) {
			inner := tool("inner", registry.Hints{}, func(ctx context.Context) (any, error) {
				executor.CallFrom(ctx).Progress(executor.Progress{})
				time.Sleep(time.Second)
				return note, nil
			})
			rt, _ := start(t, runtime.Options{MaxParallel: 1}, inner, constant("side", 1))
			wantError(t, rt.Tools().Add(tool("outer", registry.Hints{}, func(ctx context.Context) (any, error) {
				call := executor.CallFrom(ctx)
				call.Progress(executor.Progress{})
				time.Sleep(time.Second)
				wantError(t, call.Tool(ctx, "inner", nil).Err(), nil)
				return nil, rt.Widgets().Update(ctx, note.ID, nil)
			})), nil)
			count, side := 0, false
			rt.Events().SubscribeAll(func(events.Event) {
				if count++; count == position+1 {
					side = rt.ExecuteTool(t.Context(), "side", nil).Success
				}
			})
			wantError(t, rt.ExecuteTool(t.Context(), "outer", nil).Err(), nil)
			wantEqual(t, side, true)
			wantEqual(t, count, 11+3)
		})
	}
}

func TestDeadlineHoldsWhileAHandlerWaitsForTheToolsSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, seen := start(t, runtime.Options{MaxParallel: 1, Timeout: time.Second}, constant("side", 1),
			tool("stuck", registry.Hints{}, func(ctx context.Context) (any, error) {
				time.Sleep(time.Millisecond)
				executor.CallFrom(ctx).Progress(executor.Progress{})
				time.Sleep(time.Minute)
				return nil, nil
			}))
		events.Subscribe(rt.Events(), func(runtime.ToolProgress) { rt.ExecuteTool(t.Context(), "side", nil) })
		wantEqual(t, timed(func() { rt.ExecuteTool(t.Context(), "stuck", nil) }), 1100*time.Millisecond)
		wantError(t, rt.Events().Wait(t.Context()), nil)
		wantList(t, finishedNames(seen), "stuck", "side")
	})
}

func TestProgressNeverBlocksAndTheLastReportArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, seen := start(t, runtime.Options{}, tool("count", registry.Hints{}, func(ctx context.Context) (any, error) {
			return timed(func() {
				for i := range 1000 {
					time.Sleep(time.Millisecond)
					executor.CallFrom(ctx).Progress(executor.Progress{Done: float64(i + 1)})
				}
			}), nil
		}))
		events.Subscribe(rt.Events(), func(runtime.ToolProgress) { time.Sleep(time.Minute) })
		wantEqual(t, runtime.Execute[time.Duration](t.Context(), rt, "count", nil).Data, time.Second)
		wantList(t, seen.Names()[3:], "tool:progress", "tool:progress", "tool:result")
		wantEqual(t, arenatest.EventsOf[runtime.ToolProgress](seen)[1].Done, 1000)
	})
}
