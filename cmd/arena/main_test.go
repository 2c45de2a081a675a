package main_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

func TestMain(m *testing.M) {
	if os.Getenv(mcpServerVariable) != "" {
		serveMCP()
	}
	arenabin.Main(m)
}

// scripted returns an installation whose model plays the script.
func scripted(t *testing.T, script ...arenatest.Reply) (*arenabin.Installation, *arenatest.ModelServer) {
	llm := arenatest.NewModelServer(t, script...)
	return arenabin.New(t, "ARENA_MODEL=openai/test", "ARENA_API_BASE="+llm.URL), llm
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q has %q", text, part)
		}
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

// until polls for what another process does in its own time.
func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func succeeded(t *testing.T, result arenabin.Result) arenabin.Result {
	t.Helper()
	if result.Code != 0 {
		t.Fatalf("the command failed: %+v", result)
	}
	return result
}

// notices returns stderr without what depends on this system's sandbox.
func notices(result arenabin.Result) string {
	return regexp.MustCompile(`(?m)^arena: (there is no command sandbox|the sandbox has a gap).*\n`).ReplaceAllString(result.Stderr, "")
}

// failed expects exit code 1 and one line on stderr, which has these parts.
func failed(t *testing.T, result arenabin.Result, parts ...string) {
	t.Helper()
	if result.Code != 1 || strings.Count(notices(result), "\n") != 1 {
		t.Errorf("want exit code 1 and one line on stderr, got %+v", result)
	}
	contains(t, result.Stderr, parts...)
}

func TestVersionAndHelp(t *testing.T) {
	arena := arenabin.New(t)
	if got := succeeded(t, arena.Run("--version")).Stdout; !regexp.MustCompile(`^arena (\(devel\)|\d\S+)\n$`).MatchString(got) {
		t.Errorf("the version is %q", got)
	}
	contains(t, succeeded(t, arena.Run("-h")).Stdout, "serve", "--history-file")
	contains(t, succeeded(t, arena.Run("serve", "--help")).Stdout, "--port")
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"":                                    "nothing to do",
		"sreve":                               `unknown command "sreve"`,
		"-p two words":                        "in quotes",
		"-p hi --bogus":                       "--bogus",
		"-p hi --output xml":                  "--output must be",
		"-p hi --session-id ../x":             "letters, digits and hyphens",
		"-p hi --history-file ../h.json":      "inside the workspace",
		"-p hi --history-file .":              "not a regular file",
		"-p a --history-file h --session-id":  "needs an argument",
		"-pa --history-file=h --session-id=s": "cannot be used together",
		"-p hi":                               "ARENA_MODEL",
		"serve --port 70000":                  "between 0 and 65535",
		"policy chekc":                        `unknown command "chekc"`,
		"policy check":                        "TOOL [JSON]",
		"policy check bash ls":                "one JSON object",
		"policy check bash --origin robot":    "--origin must be",
		"policy check bash --profile tui":     "--profile must be",
		"policy check absent":                 `no tool "absent"`,
		"policy forget always:absent":         "always:absent",
		"approvals allow approval-absent":     `no approval "approval-absent"`,
		"approvals deny":                      "ID",
		"audit --since yesterday":             "how long ago",
		"audit --since 1h --until 2h":         "before --until",
		"audit --tool [":                      "not a valid glob",
		"audit --limit -1":                    "--limit",
		"token rotate session":                "operator or gateway",
		"tools new ../x":                      "name",
		"tools call absent":                   "absent",
		"trust --workspace absent":            "absent",
		"serve --port http":                   "arena serve --help",
	} {
		t.Run(args, func(t *testing.T) {
			failed(t, arenabin.New(t).Run(strings.Fields(args)...), want)
		})
	}
}
