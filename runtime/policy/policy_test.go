package policy_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/widget"
)

func newRuntime(t reporter, options runtime.Options, tools ...executor.ToolExecutor) *runtime.Runtime {
	t.Helper()
	mux, err := executor.NewMux(tools...)
	check(t, err)
	options.ToolExecutor = mux
	rt, err := runtime.New(options)
	check(t, err)
	return rt
}

func TestThroughThePipeline(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	ctx := workspace.NewContext(t.Context(), w)
	p := newPolicy(t, nil, `rules: [{name: keep, effect: deny, paths: keep.txt, reason: it is kept}]`, policy.Defaults(sandboxed)...)
	rt := newRuntime(t, runtime.Options{Policy: p}, builtinTools...).Fork(runtime.ForkOptions{Scope: runtime.Scope{Profile: policy.Headless}})
	for path, refusal := range map[string]string{"a.txt": "", "~/keep.txt": "is denied (rule keep): it is kept", ".env": "nobody is there to give it (rule default:secrets)"} {
		err := rt.ExecuteTool(ctx, "write_file", args{"path": path, "content": "x"}).Err()
		_, absent := os.Stat(filepath.Join(w.Dir(), filepath.Base(path)))
		if refusal == "" {
			check(t, errors.Join(err, absent))
		} else if absent == nil || !errors.Is(err, arenaerr.Denied) || !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: got %v and %v, want %q and no file", path, err, absent, refusal)
		}
	}
}

func TestNoOriginReachesAnExecutorAgainstADeny(t *testing.T) {
	origins := rapid.SampledFrom([]executor.OriginKind{executor.FromHost, executor.FromModel, executor.FromWidget, executor.FromScript, executor.FromGateway})
	rules := rapid.Custom(func(t *rapid.T) policy.Rule {
		return policy.Rule{
			Effect:  rapid.SampledFrom([]runtime.Effect{allow, ask, deny}).Draw(t, "effect"),
			Origins: rapid.SliceOfN(origins, 1, 3).Draw(t, "origins"), Tools: []string{"targ*"},
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		rules, origin, depth := rapid.SliceOfN(rules, 0, 5).Draw(t, "rules"), origins.Draw(t, "origin"), rapid.IntRange(0, 3).Draw(t, "depth")
		var ran, asked bool
		type hops struct{ Left int }
		next := func(left int) string { return []string{"target", "relay"}[min(left, 1)] }
		rt := newRuntime(t, runtime.Options{
			WidgetTypes: []widget.Type{{Name: "panel", Tools: []string{"target", "relay"}}},
			Policy:      newPolicy(t, nil, "", append(rules, policy.Rule{Effect: allow})...),
			Approver: func(context.Context, runtime.Consultation) (runtime.Approval, error) {
				asked = true
				return runtime.Approval{Allowed: true}, nil
			},
		}, executor.Func("target", "", func(context.Context, hops) (bool, error) { ran = true; return true, nil }),
			executor.Func("relay", "", func(ctx context.Context, in hops) (bool, error) {
				return true, executor.CallFrom(ctx).Tool(ctx, next(in.Left-1), hops{in.Left - 1}).Err()
			}))
		check(t, rt.Widgets().Show(t.Context(), widget.Author{}, widget.Config{ID: "w", Type: "panel"}))
		rt.ExecuteCall(t.Context(), runtime.Call{
			Name: next(depth), Params: request("", "", args{"Left": depth}).Params, Origin: executor.Origin{Kind: origin, ID: "w"},
		})

		effects := map[runtime.Effect]bool{}
		for _, kind := range []executor.OriginKind{origin, executor.FromScript}[:1+min(depth, 1)] {
			if i := slices.IndexFunc(rules, func(r policy.Rule) bool { return slices.Contains(r.Origins, kind) }); i >= 0 {
				effects[rules[i].Effect] = true
			}
		}
		if ran == effects[deny] || asked != (effects[ask] && !effects[deny]) {
			t.Fatalf("ran %t and asked %t under %v", ran, asked, effects)
		}
	})
}

func TestArgumentsAndUsers(t *testing.T) {
	p := newPolicy(t, nil, `
rules:
  - {name: deny, effect: deny, args: {to.host: "*.internal/*", port: [22, 23]}}
  - {name: allow, effect: allow, args: {id: 9007199254740993, tags: "ok-*"}}
  - {name: user, effect: allow, users: u1, profiles: Chat, sources: host}`)
	for params, rule := range map[string]string{
		`{"to": {"host": "db.internal/a/b\nc"}, "port": 22.0}`:       "deny",
		`{"TO": [{"Host": "db.internal/"}], "port": "23"}`:           "deny",
		`{"to": {"host": "db.internal/"}, "port": 80}`:               "no-rule",
		`{"id": 9007199254740993, "tags": ["ok-1", "ok-2"]}`:         "allow",
		`{"id": 9007199254740992, "tags": "ok-1"}`:                   "no-rule",
		`{"id": 9007199254740993, "tags": ["ok-1", "bad"]}`:          "no-rule",
		`{"id": 9007199254740993, "tags": "ok-1", "Tags": "shadow"}`: "no-rule",
		`{"id": 9007199254740993}`:                                   "no-rule",
	} {
		r := request(policy.Chat, "send", nil)
		r.Params = []byte(params)
		want(t, p, r, map[string]runtime.Effect{"deny": deny, "allow": allow, "no-rule": ask}[rule], rule)
	}
	r := request(policy.Chat, "send", nil)
	r.Scope.User = "u1"
	want(t, p, r, allow, "user")
	r.Scope.Profile = policy.Gateway
	want(t, p, r, ask, "no-rule")
}

func TestPathsAreMatchedAsResolved(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	link(t, w, "door", "private")
	link(t, w, "a.md", "main.go")
	p := newPolicy(t, w, `
rules:
  - {name: private, effect: deny, paths: [./private/, "*.db", /home/user/top/x]}
  - {name: docs, effect: allow, paths: ["*.md", ~/docs/]}`)
	for _, path := range []string{"private/a", "door/a/b", "~/Private/a", "/home/user/private", filepath.Join(w.Dir(), "private", "a"), "docs/../private/a", "docs/a.db", "top/x"} {
		want(t, p, onFile("read_file", path), deny, "private")
	}
	for path, effect := range map[string]runtime.Effect{"b.md": allow, "./docs/a/b": allow, "a.md": ask, "src/b.md": ask, "docs/../x": ask, "../b.md": ask} {
		want(t, p, onFile("write_file", path), effect, "")
	}
	wantCommands(t, p, deny, "private", "cat door/a")
	wantCommands(t, p, ask, "no-rule", "b.md")
}

func TestExplain(t *testing.T) {
	p := newPolicy(t, nil, `rules:
  - {name: files, effect: allow, tools: "*_file"}
  - {name: list, effect: allow, commands: ls}
  - {name: widgets, effect: deny, origins: widget}`,
		policy.Rule{Name: "never", Effect: deny, When: func(context.Context, runtime.Request) bool { return false }})
	r := bash("ls; touch x")
	r.Via = []executor.Origin{{Kind: executor.FromWidget, ID: "w"}}
	if diff := cmp.Diff(policy.Explanation{
		Decision: runtime.Decision{Effect: deny, Rule: "widgets"}, File: "policy.yaml", Line: 4, Origin: r.Via[0],
		Skipped: []policy.Skipped{
			{Rule: "files", File: "policy.yaml", Line: 2, Why: `the tool is not among ["*_file"]`},
			{Rule: "list", File: "policy.yaml", Line: 3, Why: `no rule so far allows all of "touch x"`},
		},
	}, p.Explain(t.Context(), r)); diff != "" {
		t.Error(diff)
	}
	wantCommands(t, p, ask, "no-rule", "touch x")
}

func TestRulesInGoAreChecked(t *testing.T) {
	for _, rule := range []policy.Rule{{}, {Effect: allow, Tools: []string{}}, {Effect: deny, Args: args{"a": nil}}, {Effect: allow, Name: "always:1"}} {
		if _, err := policy.New(policy.Options{Rules: []policy.Rule{rule}}); !errors.Is(err, arenaerr.Configuration) {
			t.Errorf("%+v: got %v", rule, err)
		}
	}
}
