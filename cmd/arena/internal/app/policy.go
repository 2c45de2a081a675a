package app

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server"
)

// loadRules reads the user's policy. Only a file that nobody named may be absent,
// and a link that leads nowhere is not absent.
func loadRules(settings *config.Settings) ([]policy.Rule, error) {
	if _, err := os.Lstat(settings.PolicyFile); errors.Is(err, fs.ErrNotExist) && !settings.PolicyNamed {
		return nil, nil
	}
	return policy.Load(settings.PolicyFile)
}

func (a *App) newPolicy(rules []policy.Rule, options Options) (*policy.Policy, error) {
	defaults := policy.Defaults(policy.Environment{
		Sandboxed:        func(ctx context.Context) bool { return a.Sandbox.Check(workspace.FromContext(ctx)) == nil },
		AllowNetwork:     options.AllowNetwork,
		AllowUnsandboxed: options.AllowUnsandboxed,
		Unasked:          server.GatewayUnasked,
		Home:             a.settings.Home,
		PolicyFile:       a.settings.PolicyFile,
	})
	return policy.New(policy.Options{Rules: append(rules, defaults...), Settings: a.store})
}

func confirming(rules *policy.Policy, options Options) runtime.Policy {
	if options.Confirm == nil {
		return rules
	}
	return runtime.PolicyFunc(func(ctx context.Context, request runtime.Request) runtime.Decision {
		decision := rules.Decide(ctx, request)
		if decision.Effect == runtime.Ask {
			return options.Confirm(ctx, request, decision)
		}
		return decision
	})
}

// HoldsPolicy reports whether the policy file is in a folder, where commands could change it.
func (a *App) HoldsPolicy(folder *workspace.Workspace) bool {
	_, err := folder.Resolve(a.settings.PolicyFile)
	return err == nil
}
