package main_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/history"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

// said returns a conversation's texts, without the system message.
func said(messages []model.Message) string {
	var texts []string
	for _, message := range messages[1:] {
		texts = append(texts, message.Content)
	}
	return strings.Join(texts, "|")
}

func saidInFile(t *testing.T, dir, name string) string {
	t.Helper()
	messages, err := history.Parse([]byte(read(t, dir, name)))
	if err != nil {
		t.Fatal(err)
	}
	return said(messages)
}

// startStalled starts a turn, and returns once its first text has been printed.
func startStalled(t *testing.T, arena *arenabin.Installation, args ...string) *arenabin.Process {
	t.Helper()
	process := arena.Start(append(args, "--output", "stream-json")...)
	for {
		line, err := process.Stdout.ReadString('\n')
		if err != nil {
			t.Fatalf("no text was printed: %+v", process.Wait())
		} else if strings.Contains(line, "assistant.delta") {
			return process
		}
	}
}

func TestTextIsTheAnswerAndThenTheTurnsWidgets(t *testing.T) {
	table := `{"widgetId":"t","widgetType":"table","props":{"columns":[{"key":"n"}],"rows":[{"n":42}]}}`
	arena, _ := scripted(t, arenatest.Say("Wait.").Then(arenatest.Call("show_widget", table)), arenatest.Say("Here."), arenatest.Say("Bye."))
	got := succeeded(t, arena.Run("-p", "Show", "--session-id", "s"))
	if !strings.HasPrefix(got.Stdout, "Here.\n\n| n |") || !strings.HasSuffix(got.Stdout, "| 42 |\n") || notices(got) != "" {
		t.Errorf("got %+v", got)
	}
	if got := arena.Run("-p", "Thanks", "--session-id", "s"); got.Stdout != "Bye.\n" {
		t.Errorf("the next turn printed %+v", got)
	}
}

func TestJSONOutputs(t *testing.T) {
	for form, want := range map[string]string{
		"JSON":        "result",
		"stream-json": "start model.start assistant.delta model.complete message result",
	} {
		arena, _ := scripted(t, arenatest.Say("Hello."))
		var types []string
		for line := range strings.Lines(succeeded(t, arena.Run("-p", "Hi", "--output", form, "--session-id", "s")).Stdout) {
			var object struct {
				Type    string
				Session string `json:"session_id"`
			}
			if err := json.Unmarshal([]byte(line), &object); err != nil || object.Session != "s" {
				t.Errorf("%s printed %q: %v", form, line, err)
			}
			types = append(types, object.Type)
		}
		if got := strings.Join(types, " "); got != want {
			t.Errorf("%s printed %s, want %s", form, got, want)
		}
	}
}

func TestPromptWorksInTheRealFolderWithoutInteractiveTools(t *testing.T) {
	note := arenatest.Call("write_file", `{"path":"note.txt","content":"hi"}`)
	arena, llm := scripted(t, note, arenatest.Say("Done."), note, arenatest.Say("Done."))
	succeeded(t, arena.Run("-p", "Write", "--session-id", "s"))
	contains(t, read(t, arena.Workspace, "note.txt"), "hi")
	offered := func(name string) bool {
		return slices.ContainsFunc(llm.Requests()[0].Tools, func(tool registry.Descriptor) bool { return tool.Name == name })
	}
	if !offered("bash") || offered("ask_user") || offered("present_file") {
		t.Errorf("the tools are %v", llm.Requests()[0].Tools)
	}

	other := t.TempDir()
	write(t, other, "checkout/.git/HEAD", "ref: refs/heads/main\n")
	succeeded(t, arena.Run("-p", "Again", "--session-id", "s", "--workspace", other))
	contains(t, read(t, other, "checkout/note.txt"), "hi")
	contains(t, said(llm.Requests()[2].Messages), "Write|", "|Done.|Again")
}

func TestHistoryFileIsContinuedAlsoAfterAFailure(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("One."), arenatest.Status(400, "bad\nrequest"), arenatest.Say("Three."))
	succeeded(t, arena.Run("-p", "1", "--history-file", "logs/h.json"))
	failed(t, arena.Run("-p", "2", "--history-file", "logs/h.json"), "Model request failed (400")
	if got := saidInFile(t, arena.Workspace, "logs/h.json"); got != "1|One.|2" {
		t.Errorf("after the failure the file has %s", got)
	}
	succeeded(t, arena.Run("-p", "3", "--history-file", "logs/h.json"))
	if got := said(llm.Requests()[2].Messages); got != "1|One.|2|3" {
		t.Errorf("the model got %s", got)
	}
}

func TestHistoryFileAsPeopleSaveIt(t *testing.T) {
	const saved = "[\r\n{\"role\":\"user\",\"content\":\"café\"}\r\n]\r\n"
	for content, want := range map[string]string{"\uFEFF" + saved: "café|Hi|Yes.", utf16(t, saved): "café|Hi|Yes.", "": "Hi|Yes."} {
		arena, _ := scripted(t, arenatest.Say("Yes."))
		write(t, arena.Workspace, "h.json", content)
		succeeded(t, arena.Run("-p", "Hi", "--history-file", "h.json"))
		if got := saidInFile(t, arena.Workspace, "h.json"); got != want {
			t.Errorf("%q became %s", content, got)
		}
	}
}

func TestDamagedHistoryFileIsLeftAlone(t *testing.T) {
	for content, cause := range map[string]string{`{"messages":[{"ro`: "cut short", "[{\"role\":\"user\",\"content\":\"caf\xe9\"}]": "UTF-8"} {
		arena, _ := scripted(t)
		write(t, arena.Workspace, "h.json", content)
		failed(t, arena.Run("-p", "Hi", "--history-file", "h.json"), "h.json", cause)
		if got := read(t, arena.Workspace, "h.json"); got != content {
			t.Errorf("the file became %q", got)
		}
	}
}

func TestCtrlCCancelsAndKeepsTheText(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("So far").Then(arenatest.Hang()))
	got := startStalled(t, arena, "-p", "Go", "--history-file", "h.json").Stop(os.Interrupt)
	failed(t, got, "cancelled")
	contains(t, got.Stdout, `"type":"result"`, `"status":"error"`)
	if got := saidInFile(t, arena.Workspace, "h.json"); got != "Go|So far" {
		t.Errorf("the file has %s", got)
	}

	asked := make(chan struct{})
	llm.Script(arenatest.Do(func() { close(asked) }).Then(arenatest.Hang()))
	inText := arena.Start("-p", "Go")
	<-asked
	failed(t, inText.Stop(os.Interrupt), "cancelled")
}

func TestSessionIsBusyWhileItsOwnerLivesAndFreeOnceItIsKilled(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("So far").Then(arenatest.Hang()), arenatest.Say("Done."))
	owner := startStalled(t, arena, "-p", "Go", "--session-id", "s")
	refused := arena.Run("-p", "Me too", "--session-id", "s")
	if failed(t, refused); refused.Stdout != "" {
		t.Errorf("the refused turn printed %q", refused.Stdout)
	}
	owner.Stop(os.Kill)
	if got := arena.Run("-p", "Go on", "--session-id", "s"); got.Stdout != "Done.\n" {
		t.Fatalf("got %+v", got)
	}
	contains(t, said(llm.Requests()[1].Messages), "Go|So far|")
}

func TestLimitsEndATurn(t *testing.T) {
	for variable, want := range map[string]int{"ARENA_MAX_STEPS=3": 3, "ARENA_MAX_IDENTICAL_FAILURES=2": 2} {
		arena, llm := scripted(t)
		llm.Otherwise(arenatest.Call("read_file", `{"path":"absent"}`))
		arena.Env = append(arena.Env, variable)
		failed(t, arena.Run("-p", "Loop"))
		if got := len(llm.Requests()); got != want {
			t.Errorf("with %s there were %d steps", variable, got)
		}
	}
}

func TestScriptedModelIsLabelledByBothCommands(t *testing.T) {
	const label = "mock/widgets is a scripted demo"
	contains(t, succeeded(t, arenabin.New(t).Run("-p", "Hi", "--model", "mock/widgets")).Stderr, label)
	contains(t, succeeded(t, arenabin.New(t, "ARENA_MODEL=mock/widgets").Serve().Stop(os.Interrupt)).Stderr, label)
}

func TestAnAbsentWorkspaceIsCreated(t *testing.T) {
	arena, _ := scripted(t, arenatest.Call("write_file", args{"path": "a", "content": "b"}), arenatest.Say("Written."))
	succeeded(t, arena.Run("-p", "Write", "--workspace", "runs/1"))
	contains(t, read(t, arena.Workspace, "runs/1/a"), "b")
	succeeded(t, arena.Run("tui", "--workspace", "runs/2"))
	failed(t, arena.Run("-p", "Write", "--workspace", "runs/1/a"), "must name a folder")
}

func TestPromptNamesABrokenSkillAndGoesOn(t *testing.T) {
	arena, _ := scripted(t, arenatest.Say("Hello."))
	write(t, arena.Workspace, ".agents/skills/tea/SKILL.md", "Boil water.")
	write(t, arena.Workspace, "AGENTS.md", "Be\x00brief.")
	got := succeeded(t, arena.Run("-p", "Hi"))
	contains(t, got.Stderr, "SKILL.md: it has no front matter", "AGENTS.md: it is not UTF-8")
	contains(t, got.Stdout, "Hello.")
}

func TestTheModelFlagBeatsASessionsEarlierChoice(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("One."), arenatest.Say("Two."))
	succeeded(t, piped(t, arena, "/model bigger\nHi\n", "tui", "--session-id", "s"))
	succeeded(t, arena.Run("-p", "Again", "--session-id", "s", "--model", "openai/smaller"))
	contains(t, string(llm.Requests()[0].Body), `"model":"bigger"`)
	contains(t, string(llm.Requests()[1].Body), `"model":"smaller"`)
}
