package promises_test

import (
	"strings"
	"testing"

	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/policy"
)

func loadsAsDotEnv(t *testing.T, e example) {
	namesWhatExists(t, e)
	h := newHome(t, "")
	write(t, h.Home, ".env", e.text)
	h.server = h.Serve()
	h.request("pa$SWORD", "POST", "/api/chat/trigger-session", object{"currentDate": "2030-01-01", "timezone": "UTC"})
}

func loadsAsPolicy(t *testing.T, e example) {
	dir := t.TempDir()
	write(t, dir, "policy.yaml", e.text)
	rules, err := policy.Load(dir + "/policy.yaml")
	if err != nil || len(rules) != strings.Count(e.text, "effect:") {
		t.Errorf("got %d rules, %v", len(rules), err)
	}
}

func loadsAsMCPServers(t *testing.T, e example) {
	dir := t.TempDir()
	write(t, dir, "mcp.json", e.text)
	config := mcp.Load(t.Context(), mcp.LoadOptions{Home: dir, Workspace: t.TempDir(), Getenv: func(string) string { return "set" }})
	if len(config.Diagnostics) > 0 || len(config.Servers) != 2 {
		t.Errorf("got %+v", config)
	}
}

// The server's program is renamed, so that the result is the same where it is installed.
func loadsAsLanguageServers(t *testing.T, e example) {
	h := newScriptedHome(t)
	write(t, h.Home, "lsp.json", strings.ReplaceAll(e.text, "pyright-", "absent-"))
	write(t, h.Home, "policy.yaml", "rules: [{effect: allow, tools: lsp_*}]")
	write(t, h.Workspace, "main.py", "")
	has(t, h.callTool(h.serve(), "lsp_diagnostics", object{"path": "main.py"}).Get("error").Raw, "absent-langserver")
}

func loadsAsSkill(t *testing.T, e example) {
	dir := t.TempDir()
	write(t, dir, ".agents/skills/release/SKILL.md", e.text)
	if set, diagnostics := skill.Load(skill.Sources{Project: dir}); len(diagnostics) > 0 || len(set.All()) != 1 {
		t.Errorf("got %v, %v", set.All(), diagnostics)
	}
}
