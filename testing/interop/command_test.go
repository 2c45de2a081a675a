package interop_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

// commands returns how to start the npm package's arena command, and ours.
func commands(t *testing.T) (npm, own []string) {
	arenabin.InstallPackages(t, ".")
	cli, err := filepath.Abs("node_modules/@qwen-code/arena-agent/dist/cli.js")
	if err != nil {
		t.Fatal(err)
	}
	return []string{"node", cli}, []string{arenabin.Path(t)}
}

func runCommand(t *testing.T, command, env []string, args ...string) (stdout []byte, code int) {
	cmd := exec.CommandContext(t.Context(), command[0], append(command[1:], args...)...)
	cmd.Dir, cmd.Env = t.TempDir(), slices.Concat(arenabin.SystemEnv(), env, []string{"ARENA_HOME=" + t.TempDir()})
	stdout, err := cmd.Output()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return stdout, cmd.ProcessState.ExitCode()
}

func TestStreamJSONMatchesTheNPMCommand(t *testing.T) {
	npm, own := commands(t)
	writing := arenatest.CallWithID("call-1", "write_file", `{"path":"a.txt",`, `"content":"b"}`)
	for name, script := range map[string][]arenatest.Reply{
		"an answer": {arenatest.Think("Hm", "m.").Then(arenatest.Say("Hel", "lo."), arenatest.Usage(12, 3))},
		"calls": {
			arenatest.Say("Writing.").Then(writing, arenatest.CallWithID("call-2", "read_file", `{"path":"a.txt"}`), arenatest.Usage(20, 9)),
			arenatest.CallWithID("call-3", "no_such_tool", `{}`),
			arenatest.Say("Done."),
		},
		"a refusal":       {writing, arenatest.Status(400, "no")},
		"a broken stream": {arenatest.Say("Hel").Then(arenatest.Cut()), arenatest.Say("Good day.")},
	} {
		t.Run(name, func(t *testing.T) {
			run := func(command []string) ([]map[string]any, int) {
				llm := arenatest.NewModelServer(t, script...)
				env := []string{"ARENA_MODEL=openai/scripted", "ARENA_API_BASE=" + llm.URL, "ARENA_API_KEY=key-of-the-test", "ARENA_MODEL_RETRY_BASE_MS=1"}
				stdout, code := runCommand(t, command, env, "-p", "Go", "--session-id", "same", "--output", "stream-json")
				return events(t, stdout), code
			}
			want, wantCode := run(npm)
			got, code := run(own)
			if difference := cmp.Diff(want, got); difference != "" || code != wantCode || len(want) == 0 {
				t.Errorf("exit code %d, want %d; events (-npm +ours):\n%s", code, wantCode, difference)
			}
		})
	}
}

// events decodes the lines. It leaves out only what may differ: the wording of the
// system message, of errors and of tool results, where deltas are cut, and what Arena
// adds: an error's code, and the event model.reset.
func events(t *testing.T, stdout []byte) (all []map[string]any) {
	for line := range bytes.Lines(stdout) {
		var event map[string]any
		if err := json.Unmarshal(line, &event); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if _, ok := event["error"].(string); ok {
			event["error"] = "(text)"
			delete(event, "code")
		}
		messages, _ := event["messages"].([]any)
		for _, message := range append(messages, event["message"]) {
			if message, ok := message.(map[string]any); ok && (message["role"] == "system" || message["role"] == "tool") {
				message["content"] = shapeOf(message["content"])
			}
		}
		if event["type"] != "model.reset" && (len(all) == 0 || !join(all[len(all)-1], event)) {
			all = append(all, event)
		}
	}
	return all
}

// shapeOf returns the keys of a JSON object in a text.
func shapeOf(content any) any {
	text, ok := content.(string)
	var object map[string]any
	if ok && json.Unmarshal([]byte(text), &object) == nil {
		delete(object, "code")
		return slices.Sorted(maps.Keys(object))
	}
	return ok
}

// join adds a delta to the one before, if it goes on with the same text or call.
func join(before, event map[string]any) bool {
	first, _ := before["delta"].(map[string]any)
	next, _ := event["delta"].(map[string]any)
	if len(first) != 1 || len(next) != 1 {
		return false
	}
	if calls, ok := next["tool_calls"].([]any); ok && first["tool_calls"] != nil {
		a, b := first["tool_calls"].([]any)[0].(map[string]any), calls[0].(map[string]any)
		return a["index"] == b["index"] && extend(a["function"].(map[string]any), b["function"].(map[string]any), "arguments")
	}
	return extend(first, next, "content") || extend(first, next, "reasoning_content")
}

func extend(first, next map[string]any, key string) bool {
	a, inFirst := first[key].(string)
	b, inNext := next[key].(string)
	if inFirst && inNext {
		first[key] = a + b
	}
	return inFirst && inNext
}

func TestEveryFlagOfTheNPMCommandIsKept(t *testing.T) {
	npm, own := commands(t)
	for _, args := range [][]string{{"--help"}, {"tui", "--help"}, {"serve", "--help"}} {
		theirs, _ := runCommand(t, npm, nil, args...)
		ours, _ := runCommand(t, own, nil, args...)
		// The first help also has a line for each of the other commands.
		theirs = regexp.MustCompile(`(?m)^ +arena .*$`).ReplaceAll(theirs, nil)
		flags := regexp.MustCompile(`--[a-z-]+`).FindAllString(string(theirs), -1)
		if len(flags) == 0 {
			t.Errorf("%v names no flag: %s", args, theirs)
		}
		for _, flag := range flags {
			if !strings.Contains(string(ours), flag+" ") {
				t.Errorf("%v lacks %s", args, flag)
			}
		}
	}
}
