package main_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

// piped runs a command with this on its stdin.
func piped(t *testing.T, arena *arenabin.Installation, input string, args ...string) arenabin.Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), arenabin.Path(t), args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = arena.Workspace, strings.NewReader(input), &stdout, &stderr
	cmd.Env = slices.Concat(arenabin.SystemEnv(), []string{"ARENA_HOME=" + arena.Home}, arena.Env)
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return arenabin.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

func TestTUIOverPipesKeepsTheHistoryFile(t *testing.T) {
	arena, llm := scripted(t, arenatest.Call("write_file", args{"path": "a", "content": "b"}), arenatest.Say("Written."), arenatest.Say("Elsewhere."))
	write(t, arena.Workspace, "h.json", `[{"role": "user", "content": "Earlier"}, {"role": "assistant", "content": "Indeed."}]`)
	got := succeeded(t, piped(t, arena, "\uFEFFWrite\r\n\r\ny\r\n/help\n/history\n/session\n/nope\n/new\n/etc/hosts is what?\n/QUIT\nNever\n", "tui", "--history-file", "h.json"))
	contains(t, got.Stdout, "Indeed.", "Allow write_file?", "✓ write_file a", "/compact", "Session  ", "there is no command /nope", "Elsewhere.")
	lacks(t, got.Stdout, "\x1b", "Never")
	contains(t, read(t, arena.Workspace, "h.json"), "Earlier", "Written.")
	lacks(t, read(t, arena.Workspace, "h.json"), "Elsewhere.")
	contains(t, string(llm.Requests()[0].Body), `"name":"ask_user"`)
	lacks(t, string(llm.Requests()[0].Body), `"name":"present_file"`)
}

func TestTUICommands(t *testing.T) {
	arena, llm := scripted(t, arenatest.Status(400, "not today"), arenatest.Say("Brewed."), arenatest.Say("They had tea."),
		arenatest.Call("edit_file", args{"path": "cup.txt", "old_text": "empty", "new_text": "full"}),
		arenatest.Call("show_widget", args{"widgetId": "teas", "widgetType": "table", "props": args{"columns": []args{{"key": "tea"}}, "rows": []args{{"tea": "Sencha"}}}}),
		arenatest.Say("Poured."))
	llm.List("test", "bigger")
	write(t, arena.Home, "skills/tea/SKILL.md", "\uFEFF---\r\nname: tea\r\ndescription: Make tea: green, black\r\nargument-hint: [a] or [b]\r\n---\r\nBoil water.\r\n---\r\nWait.\r\n")
	write(t, arena.Workspace, "cup.txt", "empty\n")
	got := succeeded(t, piped(t, arena, strings.Join([]string{
		"/help", "/compact", "/skill:coffee", "/skill:tea green", "/continue", "/compact the flavour", "/model", "/model bigger", "/thinking loud", "/thinking high",
		"/mode auto-edit", "/name Tea time", "/attach cup.txt", "Pour", "/tools", "/export tea.html", "/export tea.html",
	}, "\n"), "tui"))
	contains(t, got.Stdout, "/skill:tea", "Make tea: green, black", "coffee", "not today", "Brewed.", "Summarised a conversation",
		"bigger", "The model is now openai/bigger", "loud", "+ uploads/cup.txt", "-empty", "+full", "Sencha", "search_files", "Wrote tea.html", "exists")
	requests := llm.Requests()
	contains(t, requests[0].Last().Content, "Boil water.", "Wait.", "green")
	contains(t, string(requests[2].Body), "the flavour")
	contains(t, string(requests[3].Body), `"model":"bigger"`, "They had tea.", "cup.txt")
	contains(t, read(t, arena.Workspace, "tea.html"), "Poured.")
	contains(t, arena.Run("sessions", "list").Stdout, "Tea time")
	if t.Failed() {
		t.Log(got.Stdout)
	}
}

func TestTUILeavesAServedSessionInItsOwnFolder(t *testing.T) {
	arena, _ := scripted(t, arenatest.Call("write_file", args{"path": "a", "content": "b"}), arenatest.Say("Written."))
	write(t, arena.Home, "tenants/local/sessions/served/session.json", `{"version": 1, "id": "served", "tenantId": "local", "timezone": "UTC"}`)
	write(t, arena.Home, "tenants/local/sessions/served/workspace/kept", "")
	succeeded(t, piped(t, arena, "Write\n", "tui", "--session-id", "served"))
	contains(t, read(t, arena.Home, "tenants/local/sessions/served/workspace/a"), "b")
}

func TestTUIRefusesAtTheStart(t *testing.T) {
	arena, _ := scripted(t)
	failed(t, arena.Run("tui", "--session-id", "a", "--history-file", "b"), "cannot be used together")
	failed(t, arena.Run("tui", "--continue"), "no session to continue")
	failed(t, arena.Run("tui", "--mode", "wild"), "auto-edit")
	failed(t, arenabin.New(t).Run("tui"), "ARENA_MODEL")
}

func TestTUITakesPathsAsTheyAreTypedOrDropped(t *testing.T) {
	arena, _ := scripted(t)
	user := t.TempDir()
	arena.Env = append(arena.Env, "HOME="+user, "USERPROFILE="+user)
	write(t, user, "tea list (1).txt", "Sencha")
	dropped := `~/tea\ list\ \(1\).txt`
	if filepath.Separator != '/' {
		dropped = `"~\tea list (1).txt"`
	}
	succeeded(t, piped(t, arena, "/attach "+dropped+"\n/export '~/my tea.html'\n", "tui"))
	contains(t, read(t, arena.Workspace, "uploads/tea list (1).txt"), "Sencha")
	contains(t, read(t, user, "my tea.html"), "<html")
}
