package policy_test

import (
	"testing"

	"github.com/arena/arena/runtime/policy"
)

func TestAChatChangesNoMemoryUnasked(t *testing.T) {
	p := newPolicy(t, openWorkspace(t, t.TempDir()), "", policy.Defaults(sandboxed)...)
	for _, tool := range []string{"save_memory", "update_memory", "delete_memory"} {
		want(t, p, request(policy.Chat, tool, args{"scope": "project"}), ask, "default:chat-memories")
		want(t, p, request(policy.Interactive, tool, args{"scope": "project"}), allow, "default:builtin-tools")
	}
	want(t, p, request(policy.Chat, "search_memories", args{"query": "a"}), allow, "default:builtin-tools")
}
