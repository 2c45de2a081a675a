package policy_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
)

const settingKey = "policy.remembered"

type countedSettings struct {
	store.Settings
	reads int
}

func (s *countedSettings) Setting(ctx context.Context, key string) ([]byte, error) {
	s.reads++
	return s.Settings.Setting(ctx, key)
}

func TestAlwaysAllowsExactlyThatCall(t *testing.T) {
	ctx, db := t.Context(), store.NewMemory()
	other := db.Join()
	settings := &countedSettings{Settings: other}
	p, err := policy.New(policy.Options{Settings: settings, Rules: []policy.Rule{
		{Effect: deny, Commands: []string{"rm"}}, {Effect: allow, Commands: []string{"ls"}},
	}})
	check(t, err)
	rule, err := policy.Remember(ctx, db, bash("make"), policy.RememberOptions{By: "operator"})
	check(t, err)
	again, err := policy.Remember(ctx, db, bash("make"), policy.RememberOptions{By: "somebody else"})
	if err != nil || again != rule || rule.By != "operator" || rule.Added.IsZero() || !strings.Contains(rule.Summary, "make") {
		t.Fatalf("got %+v, then %+v and %v", rule, again, err)
	}
	_, err = policy.Remember(ctx, db, bash("rm x"), policy.RememberOptions{By: "operator"})
	check(t, err)
	wantCommands(t, p, deny, "", "rm x")
	wantCommands(t, p, allow, "", "ls")
	if settings.reads != 0 {
		t.Errorf("the store was read %d times for calls that do not ask", settings.reads)
	}

	want(t, p, request(policy.Chat, "bash", args{"command": "make", "timeout": 99, "cwd": ".", "network": false}), allow, rule.Name)
	for _, change := range []func(*runtime.Request){
		func(r *runtime.Request) { r.Params = []byte(`{"command": "make install"}`) },
		func(r *runtime.Request) { r.Params = []byte(`{"command": "make", "network": true}`) },
		func(r *runtime.Request) { r.Params = []byte(`{"command": "make", "cwd": "sub"}`) },
		func(r *runtime.Request) { r.Tool.Name = "run" },
		func(r *runtime.Request) { r.Tool.Source = "mcp" },
		func(r *runtime.Request) { r.Scope.User = "u2" },
		func(r *runtime.Request) { r.Scope.Profile = policy.Gateway },
	} {
		r := bash("make")
		change(&r)
		want(t, p, r, ask, "")
	}

	check(t, policy.Forget(ctx, db, rule.Name))
	wantCommands(t, p, ask, "", "make")
	if left, err := policy.ListRemembered(ctx, db); err != nil || len(left) != 1 || !errors.Is(policy.Forget(ctx, db, rule.Name), arenaerr.NotFound) {
		t.Errorf("after forgetting: %v, %v", left, err)
	}

	_, err = policy.Remember(ctx, db, bash("make"), policy.RememberOptions{By: "operator"})
	check(t, errors.Join(err, other.Close()))
	wantCommands(t, p, ask, "", "make")
}

func TestAlwaysStoresLittleAndNoSecret(t *testing.T) {
	db := store.NewMemory()
	_, err := policy.Remember(t.Context(), db, bash("login opensesame123 "+strings.Repeat("x ", 9000)), policy.RememberOptions{Secrets: []string{"opensesame123"}})
	check(t, err)
	if stored, _ := db.Setting(t.Context(), settingKey); len(stored) == 0 || len(stored) > 1000 || bytes.Contains(stored, []byte("opensesame")) {
		t.Errorf("stored %s", stored)
	}
}

func TestAlwaysLeavesAFullOrUnreadableListAlone(t *testing.T) {
	full, _ := json.Marshal(args{"version": 1, "rules": make([]policy.Remembered, 1000)})
	for stored, code := range map[string]arenaerr.Code{string(full): arenaerr.Limit, `{"version": 2}`: arenaerr.Corrupt, `{`: arenaerr.Corrupt} {
		db := store.NewMemory()
		check(t, db.UpdateSetting(t.Context(), settingKey, func([]byte) ([]byte, error) { return []byte(stored), nil }))
		_, err := policy.Remember(t.Context(), db, bash("make"), policy.RememberOptions{By: "operator"})
		if after, _ := db.Setting(t.Context(), settingKey); !errors.Is(err, code) || string(after) != stored {
			t.Errorf("%.20s: got %v, want %s and no change", stored, err, code)
		}
	}
}
