package main_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func namesIn(pattern, text string) []string {
	names := map[string]bool{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names[match[1]] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// A variable is known by its name as a string, in a package that the binary links.
func TestExampleEnvFileHasJustTheVariablesThatAreRead(t *testing.T) {
	const ownFiles = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	files, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", ownFiles, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	for path := range strings.Lines(string(files)) {
		source.WriteString(read(t, "", strings.TrimSpace(path)))
	}
	want := namesIn(`"((?:ARENA|DASHSCOPE|LITELLM|OPENAI|ANTHROPIC|GEMINI|GOOGLE|QWEN|OTEL)_[A-Z_]*[A-Z]|[A-Z]+_API_KEY)"`, source.String())
	want = slices.DeleteFunc(want, func(name string) bool { return name == "ARENA_WORKSPACE" }) // set for commands, not read
	got := namesIn(`(?m)^# (\w+)=`, read(t, filepath.Join("..", ".."), ".env.example"))
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf(".env.example lacks (-) or has too many (+):\n%s", difference)
	}
}
