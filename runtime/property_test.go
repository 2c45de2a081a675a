package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
)

// outcomes maps each tool of assorted to the error that it gives.
var outcomes = map[string]error{
	"value": nil, "read": nil, "show": nil, "nest": nil, "fail": io.EOF, "panic": arenaerr.Execution,
	"hang": arenaerr.Timeout, "denied": arenaerr.Denied, "absent": arenaerr.UnknownTool, "add": arenaerr.Validation,
}

func assorted(t *rapid.T) (*runtime.Runtime, *arenatest.Recorder) {
	options := runtime.Options{
		Policy: deciding(map[string]runtime.Effect{"denied": runtime.Deny}), MaxParallel: rapid.IntRange(1, 3).Draw(t, "parallel"),
	}
	read := tool("read", readOnly, func(ctx context.Context) (any, error) {
		for range 3 {
			executor.CallFrom(ctx).Progress(executor.Progress{})
			time.Sleep(time.Second)
		}
		return nil, nil
	})
	hang := executor.Describe(new(arenatest.Executor).Hang("hang"), registry.Descriptor{Name: "hang", Hints: readOnly})
	fake := new(arenatest.Executor).Return("value", arenatest.JSONValues().Draw(t, "value")).
		Return("show", arenatest.Contents().Draw(t, "content")).Fail("fail", io.EOF).Panic("panic", "boom")
	return start(t, options, fake, read, hang, caller("nest", "read"), adder())
}

var toolNames = rapid.SampledFrom(slices.Sorted(maps.Keys(outcomes)))

// checkStories requires of every call: invoke, perhaps start and progress, one result.
func checkStories(t *rapid.T, seen *arenatest.Recorder) {
	stories := map[string]string{}
	for _, event := range seen.Events() {
		var ids struct{ CallID string }
		encoded, _ := json.Marshal(event)
		if _ = json.Unmarshal(encoded, &ids); ids.CallID != "" {
			stories[ids.CallID] += event.EventName() + " "
		}
	}
	for id, story := range stories {
		if !wholeStory.MatchString(story) {
			t.Fatalf("call %s: %s", id, story)
		}
	}
}

var wholeStory = regexp.MustCompile(`^tool:invoke (tool:start (tool:progress )*)?tool:result $`)

func TestStepGivesOneResultPerInvokeInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			rt, seen := assorted(t)
			calls := step(rapid.SliceOfN(toolNames, 0, 12).Draw(t, "calls")...)
			var ids, invoked, finished []string
			for i := range calls {
				calls[i].ID = fmt.Sprint(i)
				ids = append(ids, calls[i].ID)
			}
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			cancelAt, count := rapid.IntRange(0, 60).Draw(t, "cancel at event"), 0
			rt.Events().SubscribeAll(func(event events.Event) {
				if count++; count == cancelAt {
					cancel()
				}
				if e, ok := event.(runtime.ToolInvoked); ok && e.Origin.Kind == executor.FromModel {
					invoked = append(invoked, e.CallID)
				}
				if e, ok := event.(runtime.ToolFinished); ok && e.Origin.Kind == executor.FromModel {
					finished = append(finished, e.CallID)
				}
			})
			results := rt.ExecuteStep(ctx, calls)
			time.Sleep(time.Hour) // tools that ignored the cancel return
			wantError(t, rt.Events().Wait(context.Background()), nil)
			wantEqual(t, len(results), len(calls))
			for i, result := range results {
				if ctx.Err() == nil || result.Success || result.Error.Code != arenaerr.Cancelled {
					wantError(t, result.Err(), outcomes[calls[i].Name])
				}
			}
			wantList(t, invoked, ids...)
			wantList(t, finished, ids...)
			checkStories(t, seen)
		})
	})
}

func TestParallelCallsSurviveHandlersThatCallToolsAndPanic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			rt, seen := assorted(t)
			names := rapid.SliceOfN(toolNames, 1, 8).Draw(t, "calls")
			reactions, count := rapid.MapOfN(rapid.IntRange(1, 30), toolNames, 0, 6).Draw(t, "reactions"), 0
			made := len(names)
			rt.Events().SubscribeAll(func(events.Event) {
				if count++; reactions[count] != "" {
					made++
					rt.ExecuteTool(context.Background(), reactions[count], nil)
					panic("boom")
				}
			})
			var group sync.WaitGroup
			for _, name := range names {
				group.Go(func() { rt.ExecuteTool(context.Background(), name, nil) })
			}
			group.Wait()
			for _, e := range arenatest.EventsOf[runtime.ToolFinished](seen) {
				if wantError(t, e.Result.Err(), outcomes[e.Name]); e.Origin.Kind == executor.FromHost {
					made--
				}
			}
			wantEqual(t, made, 0)
			checkStories(t, seen)
		})
	})
}
