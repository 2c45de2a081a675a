package runtime_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
)

var writes = registry.Hints{WritesFile: "path"}

func timed(f func()) time.Duration {
	began := time.Now()
	f()
	return time.Since(began)
}

// together calls a tool once for each path, all at once.
func together(ctx context.Context, call func(context.Context, string, any) runtime.ToolResult, name string, paths ...string) {
	var group sync.WaitGroup
	for _, path := range paths {
		group.Go(func() { call(ctx, name, map[string]string{"path": path}) })
	}
	group.Wait()
}

func TestDeadlines(t *testing.T) {
	partial := tool("tool", registry.Hints{StopGrace: time.Minute}, func(ctx context.Context) (any, error) {
		<-ctx.Done()
		time.Sleep(time.Second)
		return "so far", nil
	})
	hang := new(arenatest.Executor).Hang("tool")
	for name, c := range map[string]struct {
		tool          executor.ToolExecutor
		timeout, took time.Duration
		err           error
		data          string
	}{
		"default": {hang, 0, 10 * time.Minute, arenaerr.Timeout, ""},
		"option":  {hang, time.Second, time.Second, arenaerr.Timeout, ""},
		"none":    {sleeper("tool", readOnly, time.Hour), -1, time.Hour, nil, `"tool"`},
		"hint":    {sleeper("tool", registry.Hints{Timeout: time.Hour}, time.Minute), time.Second, time.Minute, nil, `"tool"`},
		"ignored": {sleeper("tool", readOnly, time.Hour), time.Second, 1100 * time.Millisecond, arenaerr.Timeout, ""},
		"partial": {partial, time.Second, 2 * time.Second, arenaerr.Timeout, `"so far"`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				rt, seen := start(t, runtime.Options{Timeout: c.timeout}, c.tool)
				var result runtime.ToolResult
				wantEqual(t, timed(func() { result = rt.ExecuteTool(t.Context(), "tool", nil) }), c.took)
				wantError(t, result.Err(), c.err)
				wantEqual(t, string(result.Data), c.data)
				time.Sleep(time.Hour) // a tool that ignored its deadline returns
				wantList(t, finishedNames(seen), "tool")
				wantEqual(t, arenatest.Await[runtime.ToolFinished](t, seen, nil).Duration, c.took)
			})
		})
	}
}

func TestCancelReachesRunningAndWaitingCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := new(arenatest.Executor).Hang("write")
		rt, seen := start(t, runtime.Options{MaxParallel: 1}, executor.Describe(fake, registry.Descriptor{Name: "write", Hints: writes}))
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		wantEqual(t, timed(func() { together(ctx, rt.ExecuteTool, "write", "a", "a", "b") }), time.Second)
		rt.ExecuteTool(ctx, "write", nil)
		wantEqual(t, len(fake.Calls()), 1)
		wantEqual(t, len(finishedNames(seen)), 4)
		for _, e := range arenatest.EventsOf[runtime.ToolFinished](seen) {
			wantError(t, e.Error, arenaerr.Cancelled)
		}
	})
}

func TestCallsOverlapUpToTheLimitExceptOnOneFile(t *testing.T) {
	for seconds, paths := range map[time.Duration][]string{1: {"a", "b", "c"}, 2: {"a", "b", "c", "d"}, 3: {"a", "./a", "x/../a", "b"}} {
		synctest.Test(t, func(t *testing.T) {
			nesting := tool("nest", writes, func(ctx context.Context) (any, error) {
				together(ctx, executor.CallFrom(ctx).Tool, "write", paths...)
				return nil, nil
			})
			rt, _ := start(t, runtime.Options{MaxParallel: 3}, sleeper("write", writes, time.Second), nesting)
			wantEqual(t, timed(func() { together(t.Context(), rt.ExecuteTool, "write", paths...) }), seconds*time.Second)
			wantEqual(t, timed(func() { together(t.Context(), rt.ExecuteTool, "nest", "a") }), seconds*time.Second)
		})
	}
}

func TestToolThatOutlivesItsDeadlineKeepsItsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, _ := start(t, runtime.Options{Timeout: time.Second}, sleeper("slow", writes, time.Hour), sleeper("quick", writes, 0))
		wantEqual(t, timed(func() {
			together(t.Context(), rt.ExecuteTool, "slow", "a")
			together(t.Context(), rt.ExecuteTool, "quick", "a")
		}), time.Hour)
	})
}

func TestStepOverlapsOnlyAdjacentReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, seen := start(t, runtime.Options{},
			sleeper("slow", readOnly, 3*time.Second), sleeper("quick", readOnly, time.Second), sleeper("write", registry.Hints{}, time.Second))
		names := []string{"slow", "quick", "write", "write", "quick", "slow"}
		var results []runtime.ToolResult
		wantEqual(t, timed(func() { results = rt.ExecuteStep(t.Context(), step(names...)) }), (3+1+1+3)*time.Second)
		wantList(t, finishedNames(seen), names...)
		for i, name := range names {
			wantEqual(t, string(results[i].Data), fmt.Sprintf("%q", name))
		}
	})
}
