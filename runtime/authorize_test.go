package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
)

func answering(approval runtime.Approval, err error) runtime.Approver {
	return func(context.Context, runtime.Consultation) (runtime.Approval, error) { return approval, err }
}

func TestPolicyAndApproval(t *testing.T) {
	for name, c := range map[string]struct {
		effect     runtime.Effect
		approver   runtime.Approver
		denial, by string
	}{
		"allow":          {effect: runtime.Allow},
		"deny":           {effect: runtime.Deny, denial: "(rule house): because"},
		"unknown effect": {effect: "maybe", denial: "is denied"},
		"nobody to ask":  {effect: runtime.Ask, denial: "nobody is there"},
		"approved":       {runtime.Ask, answering(runtime.Approval{Allowed: true, By: "owner"}, nil), "", "owner"},
		"refused":        {runtime.Ask, answering(runtime.Approval{By: "owner", Reason: "not today"}, nil), "not today", "owner"},
		"error":          {runtime.Ask, answering(runtime.Approval{Allowed: true}, io.EOF), "EOF", ""},
		"panic":          {runtime.Ask, func(context.Context, runtime.Consultation) (runtime.Approval, error) { panic("boom") }, "boom", ""},
	} {
		t.Run(name, func(t *testing.T) {
			fake := new(arenatest.Executor).Return("tool", 1)
			rt, seen := start(t, runtime.Options{Policy: deciding(map[string]runtime.Effect{"tool": c.effect}), Approver: c.approver}, fake)
			result := rt.ExecuteTool(t.Context(), "tool", nil)
			wantEqual(t, errors.Is(result.Err(), arenaerr.Denied), c.denial != "")
			wantEqual(t, len(fake.Calls()) == 0, c.denial != "")
			wantEqual(t, strings.Contains(result.StructuredContent.Text(), c.denial), true)
			finished := arenatest.Await[runtime.ToolFinished](t, seen, nil)
			wantList(t, []string{finished.Decision.Rule, finished.AnsweredBy}, "house", c.by)
		})
	}
}

func TestApprovalSetsACallAsideUntilItIsResumed(t *testing.T) {
	answer := error(arenaerr.Waiting)
	rt, seen := start(t, runtime.Options{
		Policy: deciding(map[string]runtime.Effect{"risky": runtime.Ask}),
		Approver: func(context.Context, runtime.Consultation) (runtime.Approval, error) {
			return runtime.Approval{Allowed: true}, answer
		},
	}, sleeper("read", readOnly, 0), sleeper("risky", readOnly, 0))
	calls := step("read", "risky", "read")
	results := rt.ExecuteStep(t.Context(), calls)
	wantEqual(t, len(results), 2)
	wantError(t, results[1].Err(), arenaerr.Waiting)
	wantList(t, finishedNames(seen), "read")

	answer, calls[1].Resumed = nil, true
	wantError(t, rt.ExecuteStep(t.Context(), calls[1:])[0].Err(), nil)
	wantList(t, finishedNames(seen), "read", "risky", "read")
	wantEqual(t, len(arenatest.EventsOf[runtime.ToolInvoked](seen)), 3)
}

func TestOnlyAResumableCallIsSetAside(t *testing.T) {
	reentrant := registry.Hints{Reentrant: true}
	ask := func(ctx context.Context) (any, error) { return executor.CallFrom(ctx).Ask(ctx, nil) }
	for name, want := range map[string]error{
		"reentrant": arenaerr.Waiting, "plain": arenaerr.Execution, "nested": arenaerr.Execution,
		"nested approval": arenaerr.Denied, "pretender": arenaerr.Execution, "regardless": nil,
	} {
		t.Run(name, func(t *testing.T) {
			rt, seen := start(t, runtime.Options{
				Policy: deciding(map[string]runtime.Effect{"risky": runtime.Ask}), Approver: answering(runtime.Approval{}, arenaerr.Waiting),
				Asker: func(context.Context, runtime.Consultation, []executor.Question) (executor.Answers, error) {
					return executor.Answers{}, arenaerr.Waiting
				},
			},
				tool("reentrant", reentrant, ask), tool("plain", registry.Hints{}, ask), caller("nested", "reentrant"),
				caller("nested approval", "risky"), constant("risky", 1), constant("next", 1),
				new(arenatest.Executor).Fail("pretender", fmt.Errorf("hold on: %w", arenaerr.Waiting)),
				tool("regardless", reentrant, func(ctx context.Context) (any, error) { _, _ = ask(ctx); return 1, nil }))
			results := rt.ExecuteStep(t.Context(), step(name, "next"))
			wantError(t, results[0].Err(), want)
			setAside := name == "reentrant"
			wantEqual(t, errors.Is(results[0].Err(), arenaerr.Waiting), setAside)
			wantEqual(t, len(results) == 1, setAside)
			wantEqual(t, len(finishedNames(seen)) == 0, setAside)
		})
	}
}
