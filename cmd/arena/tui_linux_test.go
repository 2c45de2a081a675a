package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	arenatest "github.com/arena/arena/testing"
)

func lastRequest(llm *arenatest.ModelServer) arenatest.ModelRequest {
	requests := llm.Requests()
	return requests[len(requests)-1]
}

func TestTUIStreamsMarkdownAndLeavesTheTerminalAsItWas(t *testing.T) {
	gate := make(chan struct{})
	var list, items []string
	for i := range 60 { // more than a screen
		list, items = append(list, fmt.Sprintf("- item %d.\n", i)), append(items, fmt.Sprintf("• item %d.", i))
	}
	arena, _ := scripted(t, arenatest.Think("Pondering.").Then(
		arenatest.Say("# Title\n\nSome **bold** and half a sen"), arenatest.WaitFor(gate), arenatest.Say("tence.\n\n"), arenatest.Say(list...)))
	s := openScreen(t, arena)
	s.types("Hello", enter)
	s.sees("❯ Hello", "┊ Pondering.", "● Title", "Some bold and half a sen", "Ctrl-C cancels")
	close(gate)
	s.idle(append([]string{"half a sentence."}, items...)...)
	s.types(ctrlC)
	s.sees("Ctrl-C again")
	s.types(ctrlC)
	s.ends()
	for _, once := range append(items, "Hello", "Title", "half a sen") {
		if count := strings.Count(s.text(), once); count != 1 {
			t.Errorf("%q is there %d times in:\n%s", once, count, s.text())
		}
	}
	contains(t, s.text(), "arena tui --session-id")
}

func TestTUIAsksBeforeEditsAndCommands(t *testing.T) {
	arena, llm := scripted(t,
		arenatest.Call("edit_file", args{"path": "a.txt", "old_text": "two", "new_text": "2"}),
		arenatest.Call("bash", args{"command": "touch refused"}),
		arenatest.Call("bash", args{"command": "touch escaped"}),
		arenatest.Call("bash", args{"command": "echo $((6*7))"}),
		arenatest.Call("bash", args{"command": "echo $((6*7))"}),
		arenatest.Say("All done."))
	write(t, arena.Workspace, "a.txt", "one\ntwo\n")
	s := openScreen(t, arena)
	s.types("Go", enter)
	s.sees("path: a.txt", " one", "-two", "+2", "Allow edit_file?")
	contains(t, read(t, arena.Workspace, "a.txt"), "two")
	s.types("y", enter)
	s.sees("✓ edit_file a.txt", "$ touch refused", "Allow bash?")
	s.types("yes, but not that", enter)
	s.sees("✗ bash touch refused", "❯ yes, but not that", "$ touch escaped", "Allow bash?")
	contains(t, lastRequest(llm).Last().Content, "yes, but not that")
	s.types(esc)
	s.sees("✗ bash touch escaped", "$ echo", "Allow bash?")
	s.types(down, enter)
	s.idle("arena policy forget", "✓ bash", "42", "✓ bash", "42", "All done.")
	s.types("/exit", enter)
	s.ends()
	if files, _ := os.ReadDir(arena.Workspace); len(files) != 1 || read(t, arena.Workspace, "a.txt") != "one\n2\n" {
		t.Errorf("the workspace has %v", files)
	}
	contains(t, arena.Run("audit", "--json").Stdout, `"answeredBy":"cli:`)
}

func TestTUIAnswersQuestionsAndKeepsADraftOutOfThem(t *testing.T) {
	gate := make(chan struct{})
	options := []args{{"id": "a", "label": "Ash"}, {"id": "b", "label": "Birch"}}
	arena, llm := scripted(t, arenatest.WaitFor(gate).Then(arenatest.Call("ask_user", args{"questions": []args{
		{"id": "tree", "question": "Which tree?", "options": options, "allowCustomResponse": false},
		{"id": "other", "question": "And another?", "options": options},
	}})), arenatest.Say("Planted."))
	s := openScreen(t, arena)
	s.types("Go", enter, "1")
	s.sees("Waiting for the model", "❯ 1")
	close(gate)
	s.sees("Which tree? (1 of 2)", "the question stays")
	s.types(enter, "oak", enter)
	s.sees("choose a number from 1 to 2")
	s.types("\x15", down, enter) // Ctrl-U clears the line
	s.sees("And another? (2 of 2)")
	s.types("Cedar", enter)
	s.idle("Which tree?", "Birch", "And another?", "Cedar", "❯ 1", "Planted.")
	messages := lastRequest(llm).Messages
	contains(t, messages[len(messages)-2].Content, `"selectedOptionId":"b"`, `"customResponse":"Cedar"`)
}

func TestTUISteersAndCancels(t *testing.T) {
	gate := make(chan struct{})
	arena, llm := scripted(t,
		arenatest.WaitFor(gate).Then(arenatest.Call("list_files", args{})),
		arenatest.Say("Steered."), arenatest.Say("So far").Then(arenatest.Hang()), arenatest.Say("Again."))
	s := openScreen(t, arena)
	s.types("Go", enter, "Afterwards\t", "Turn left", enter)
	s.sees("when this is done: Afterwards", "before the next step: Turn left")
	close(gate)
	s.sees("✓ list_files", "❯ Turn left", "Steered.", "❯ Afterwards", "So far")
	contains(t, llm.Requests()[1].Last().Content, "Turn left")
	s.types("Too late", enter)
	s.sees("before the next step: Too late")
	s.types(ctrlC)
	s.sees("So far", "■ Cancelled", "────\n❯ Too late") // back in the editor
	s.types(enter)
	s.idle("Again.")
	s.must(s.cmd.Process.Signal(syscall.SIGTERM))
	s.ends()
}

func TestTUIShowsEscapeCodesAsText(t *testing.T) {
	const code = "\x1b]0;taken\a\x1b[2J\u009b"
	arena, _ := scripted(t,
		arenatest.Think(code).Then(arenatest.Say(code+" &#27;]0;taken&#7;\n\n```\n"+code+"\n```"), arenatest.Call("bash", args{"command": "cat f # " + code})),
		arenatest.Call("ask_user", args{"questions": []args{{"id": "q", "question": code, "options": []args{
			{"id": "a", "label": code, "description": code}, {"id": "b", "label": "Other"}}}}}),
		arenatest.Status(400, code))
	write(t, arena.Workspace, "f", code)
	s := openScreen(t, arena, "--session-id", "codes")
	s.types("Go", enter)
	s.sees(`\u001b]0;taken`, "Allow bash?")
	s.types("1", enter)
	s.sees("2. Other")
	s.types("1", enter)
	s.idle("/continue tries again")
	s.types(ctrlD)
	s.ends()
	lacks(t, string(s.raw)+arena.Run("sessions", "show", "codes").Stdout, "\x1b]0;", "\x1b[2J\u009b", "\u009b")
}

func TestTUIResumesAtAnApprovalThatWasLeftOpen(t *testing.T) {
	arena, _ := scripted(t, arenatest.Say("Noted."), arenatest.Call("write_file", args{"path": "n", "content": "seven\n"}), arenatest.Say("Written."))
	succeeded(t, arena.Run("-p", "Remember seven", "--session-id", "notes"))
	s := openScreen(t, arena, "--session-id", "notes")
	s.idle("❯ Remember seven", "Noted.")
	s.types("Write it", enter)
	s.sees("Allow write_file?")
	s.types(ctrlD)
	s.ends()

	s = openScreen(t, arena, "--continue")
	s.sees("❯ Write it", "+seven", "Allow write_file?")
	s.types("Yes", enter)
	s.idle("Written.")
	contains(t, read(t, arena.Workspace, "n"), "seven")
	s.types("/new", enter, "/res", enter)
	s.idle("/help lists", "/help lists", "1  20", "Remember seven")
	s.types("/resume 1", enter)
	s.idle("/resume NUMBER", "Written.")
	s.types(ctrlD)
	s.ends()
	if listed := decode[[]args](t, arena.Run("sessions", "list", "--json").Stdout); len(listed) != 1 {
		t.Errorf("the session that was not used is kept: %v", listed)
	}
}

func TestTUISendsAPasteAsItIs(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("One."), arenatest.Say("Two."))
	s := openScreen(t, arena)
	s.types("Fix\n", "\x1b[200~all:\r\tgo build\x1b[201~")
	s.sees("[paste 1: 2 lines]")
	s.types(enter)
	s.idle("One.")
	s.types(up, enter)
	s.idle("Two.")
	if got := lastRequest(llm).Last().Content; got != "Fix\nall:\n\tgo build" {
		t.Errorf("the model got %q", got)
	}
}

func TestTUIAsksForASubagentAndTellsOfNewFiles(t *testing.T) {
	arena, llm := scripted(t)
	llm.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		switch last := r.Last().Content; {
		case last == "Delegate":
			return arenatest.Call("spawn_agents", args{"agents": []args{{"taskName": "scribe", "message": "Write the file"}}})
		case strings.Contains(last, "Write the file"):
			return arenatest.Call("write_file", args{"path": "n", "content": "by the scribe\n"})
		}
		return arenatest.Say("Fine.")
	}))
	s := openScreen(t, arena)
	s.types("Delegate", enter)
	s.sees("write_file for a sub-agent", "+by the scribe", "Allow write_file?")
	s.types("y", enter)
	until(t, "the file is written", func() bool {
		_, err := os.Stat(filepath.Join(arena.Workspace, "n"))
		return err == nil
	})
	write(t, arena.Workspace, ".arena/tools/late.js", scriptThat("return 1"))
	s.idle("review")
	s.types(ctrlD)
	s.ends()
}
