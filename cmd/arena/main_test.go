package main_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

func TestMain(m *testing.M) { arenabin.Main(m) }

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

func succeeded(t *testing.T, result arenabin.Result) arenabin.Result {
	t.Helper()
	if result.Code != 0 {
		t.Fatalf("the command failed: %+v", result)
	}
	return result
}

// failed expects exit code 1 and one line on stderr, which has these parts.
func failed(t *testing.T, result arenabin.Result, parts ...string) {
	t.Helper()
	if result.Code != 1 || strings.Count(result.Stderr, "\n") != 1 {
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
		"-p hi --workspace absent":            "absent",
		"-p hi --history-file ../h.json":      "inside the workspace",
		"-p hi --history-file .":              "not a regular file",
		"-p a --history-file h --session-id":  "needs an argument",
		"-pa --history-file=h --session-id=s": "cannot be used together",
		"-p hi":                               "ARENA_MODEL",
		"serve --port 70000":                  "between 0 and 65535",
		"serve --port http":                   "arena serve --help",
	} {
		t.Run(args, func(t *testing.T) {
			failed(t, arenabin.New(t).Run(strings.Fields(args)...), want)
		})
	}
}
