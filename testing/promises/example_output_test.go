package promises_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/testing/arenabin"
)

// resembles wants each field of an example in a real output, with the same type.
func resembles(t *testing.T, e example, output gjson.Result) {
	t.Helper()
	if !gjson.Valid(e.text) {
		t.Fatal("it is not JSON")
	}
	for name, shown := range gjson.Parse(e.text).Map() {
		if output.Get(name).Type != shown.Type {
			t.Errorf("%s is not like %s in %s", name, shown.Raw, output.Raw)
		}
	}
}

func runThroughTheGateway(h *home, arguments object) gjson.Result {
	h.serve()
	return h.request(h.operator("GET", "/tokens/gateway", nil).Get("token").Str, "POST", "/mcp", object{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": "run_command", "arguments": arguments},
	}).Get("result.structuredContent")
}

func isAnApproval(t *testing.T, e example) {
	resembles(t, e, runThroughTheGateway(newScriptedHome(t), object{"command": "echo hello", "network": true}))
}

func isAPage(t *testing.T, e example) {
	arenabin.Require(t, "bash")
	h := newScriptedHome(t)
	write(t, h.Home, "policy.yaml", `rules: [{effect: allow, commands: "echo *"}]`)
	resembles(t, e, runThroughTheGateway(h, object{"command": "echo hello"}))
}

func isALogLine(t *testing.T, e example) {
	h := newScriptedHome(t)
	h.Env = append(h.Env, "ARENA_LOG_FORMAT=json")
	h.turn(h.serve(), "Hello.", say("Hello."))
	log := h.server.Stop(os.Interrupt).Stderr
	for line := range strings.Lines(log) {
		if gjson.Get(line, "msg").Str == gjson.Get(e.text, "msg").Str {
			resembles(t, e, gjson.Parse(line))
			return
		}
	}
	t.Errorf("there is no such line in %s", log)
}
