package runtime_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

// poller may poll one city for an hour.
var poller = widget.Type{Name: "poller", Grant: func(widget.Config) widget.Grant {
	return widget.Grant{
		Tools:   []widget.Permit{{Name: "poll", Arguments: json.RawMessage(`{"required":["city"],"properties":{"city":{"const":"Oslo"}}}`)}},
		Expires: time.Now().Add(time.Hour),
	}
}}

var pollerConfig = widget.Config{ID: "p", Type: "poller"}

func startPoller(t *testing.T, options runtime.Options, poll func(context.Context) (any, error)) (*runtime.Runtime, *arenatest.Recorder) {
	t.Helper()
	if poll == nil {
		poll = func(context.Context) (any, error) { return pollerConfig, nil }
	}
	options.WidgetTypes = []widget.Type{poller}
	rt, seen := start(t, options, constant("show", widget.Content{pollerConfig, note}), tool("poll", registry.Hints{WidgetOnly: true}, poll))
	wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), nil)
	return rt, seen
}

func callFrom(t *testing.T, rt *runtime.Runtime, id, name, params string) error {
	origin := executor.Origin{Kind: executor.FromWidget, ID: id}
	return rt.ExecuteCall(t.Context(), runtime.Call{Name: name, Params: json.RawMessage(params), Origin: origin}).Err()
}

const oslo = `{"city":"Oslo"}`

func TestAWidgetCallsOnlyWithinItsGrant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, _ := startPoller(t, runtime.Options{}, nil)
		wantError(t, callFrom(t, rt, "p", "poll", oslo), nil)
		wantError(t, callFrom(t, rt, "p", "poll", `{"city":"Rome"}`), arenaerr.Denied)
		wantError(t, callFrom(t, rt, "p", "show", `{}`), arenaerr.Denied)
		wantError(t, callFrom(t, rt, note.ID, "poll", oslo), arenaerr.Denied)
		wantError(t, callFrom(t, rt, "nobody", "poll", oslo), arenaerr.NotFound)
		byModel := runtime.Call{Name: "poll", Origin: executor.Origin{Kind: executor.FromModel}}
		wantError(t, rt.ExecuteCall(t.Context(), byModel).Err(), arenaerr.UnknownTool)

		time.Sleep(59 * time.Minute)
		wantError(t, callFrom(t, rt, "p", "poll", oslo), nil) // it updates the widget, which renews nothing
		time.Sleep(time.Minute)
		wantError(t, callFrom(t, rt, "p", "poll", oslo), arenaerr.Denied)
	})
}

func TestARevokedGrantReturnsOnlyWithANewMount(t *testing.T) {
	rt, _ := startPoller(t, runtime.Options{}, nil)
	wantError(t, rt.Widgets().Revoke(t.Context(), "p"), nil)
	wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), nil)
	wantError(t, callFrom(t, rt, "p", "poll", oslo), arenaerr.Denied)
	wantError(t, rt.Widgets().Unmount(t.Context(), "p", "closed"), nil)
	wantError(t, callFrom(t, rt, "p", "poll", oslo), arenaerr.NotFound)
	wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), nil)
	wantError(t, callFrom(t, rt, "p", "poll", oslo), nil)
}

func TestAnApprovalDoesNotOutliveTheGrant(t *testing.T) {
	var rt *runtime.Runtime
	rt, _ = startPoller(t, runtime.Options{
		Policy: runtime.PolicyFunc(func(_ context.Context, r runtime.Request) runtime.Decision {
			return runtime.Decision{Effect: map[string]runtime.Effect{"show": runtime.Allow, "poll": runtime.Ask}[r.Tool.Name]}
		}),
		Approver: func(ctx context.Context, _ runtime.Consultation) (runtime.Approval, error) {
			return runtime.Approval{Allowed: true}, rt.Widgets().Revoke(ctx, "p")
		},
	}, func(context.Context) (any, error) { t.Error("the tool ran"); return nil, nil })
	wantError(t, callFrom(t, rt, "p", "poll", oslo), arenaerr.Denied)
}

func TestACallInFlightCannotBringItsWidgetBack(t *testing.T) {
	var rt *runtime.Runtime
	rt, _ = startPoller(t, runtime.Options{}, func(ctx context.Context) (any, error) {
		return pollerConfig, rt.Widgets().Unmount(ctx, "p", "closed")
	})
	wantError(t, callFrom(t, rt, "p", "poll", oslo), arenaerr.NotFound)
	if _, ok := rt.Widgets().Get("p"); ok {
		t.Fatal("the widget is back")
	}
}

func TestAWidgetThatKeepsExceedingItsBudgetIsSuspended(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ran := 0
		rt, _ := startPoller(t, runtime.Options{WidgetBudget: widget.Budget{CallsPerSecond: 1, BreachesPerMinute: 3}},
			func(context.Context) (any, error) { ran++; return nil, nil })
		suspension := func() string { instance, _ := rt.Widgets().Get("p"); return instance.Suspended }
		for range 4 + 3 {
			_ = callFrom(t, rt, "p", "poll", oslo)
		}
		time.Sleep(time.Second)
		wantError(t, callFrom(t, rt, "p", "poll", oslo), nil)
		if ran != 5 || suspension() != "" {
			t.Fatalf("%d calls ran, and the suspension is %q", ran, suspension())
		}

		wantError(t, callFrom(t, rt, "p", "poll", oslo), arenaerr.RateLimited)
		time.Sleep(10 * time.Minute)
		wantError(t, callFrom(t, rt, "p", "poll", oslo), arenaerr.RateLimited)
		_, err := rt.Widgets().SetContext(t.Context(), "p", json.RawMessage(`1`))
		wantError(t, err, arenaerr.RateLimited)
		if !strings.Contains(suspension(), "more than 1 calls a second") {
			t.Fatalf("the suspension is %q", suspension())
		}

		wantError(t, rt.Widgets().Resume(t.Context(), "p"), nil)
		wantError(t, callFrom(t, rt, "p", "poll", oslo), nil)
	})
}

func TestARunningToolShowsAndPatchesWidgets(t *testing.T) {
	var kept widget.Editor
	rt, seen := start(t, runtime.Options{}, tool("work", registry.Hints{}, func(ctx context.Context) (any, error) {
		kept = executor.CallFrom(ctx).Widgets
		if err := kept.Show(ctx, note); err != nil {
			return nil, err
		}
		return nil, kept.Patch(ctx, note.ID, json.RawMessage(`[{"op":"add","path":"/done","value":true}]`))
	}))
	wantError(t, rt.ExecuteTool(t.Context(), "work", nil).Err(), nil)
	wantError(t, kept.Unmount(t.Context(), note.ID, "late"), arenaerr.Closed)
	if got := strings.Join(seen.Names(), " "); got != "sdk:ready tool:invoke tool:start widget:mount widget:update tool:result" {
		t.Fatal(got)
	}
	if instance, _ := rt.Widgets().Get(note.ID); string(instance.Props) != `{"done":true}` {
		t.Fatalf("got %s", instance.Props)
	}
}
