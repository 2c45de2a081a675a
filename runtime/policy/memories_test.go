package policy_test

import (
	"testing"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/memory"
	"github.com/arena/arena/runtime/policy"
)

func TestAChatChangesNoMemoryUnasked(t *testing.T) {
	p := newPolicy(t, openWorkspace(t, t.TempDir()), "", policy.Defaults(sandboxed)...)
	for _, tool := range memory.New(nil).Tools() {
		call := request(policy.Chat, "", args{"scope": "project"})
		if call.Tool = tool.(*executor.Tool).Descriptor; call.Tool.Hints.ReadOnly {
			want(t, p, call, allow, "default:builtin-tools")
		} else {
			want(t, p, call, ask, "default:chat-memories")
		}
		call.Scope.Profile = policy.Interactive
		want(t, p, call, allow, "default:builtin-tools")
	}
}
