package promises_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/arena/arena/testing/arenabin"
)

// shell runs a script in the workspace, up to the first command that fails.
func (h *home) shell(script string) string {
	h.t.Helper()
	arenabin.Require(h.t, "bash")
	bash := exec.CommandContext(h.ctx, "bash", "-euo", "pipefail", "-c", script)
	path := filepath.Dir(arenabin.Path(h.t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	bash.Dir, bash.Stderr = h.Workspace, h.t.Output()
	bash.Env = slices.Concat(arenabin.SystemEnv(), h.Env, []string{"ARENA_HOME=" + h.Home, "PATH=" + path})
	output, err := bash.Output()
	if err != nil {
		h.t.Fatalf("%v, after %s", err, output)
	}
	return string(output)
}

func runs(t *testing.T, e example) {
	namesWhatExists(t, e) // since bash passes over a failure before && or in <( )
	h := newScriptedHome(t)
	h.model.Script(say("One."), say("Two."), say("Three."))
	h.shell(e.text)
}

func chatsByCurl(t *testing.T, e example) {
	arenabin.Require(t, "curl", "mkfifo", "timeout")
	h := newScriptedHome(t)
	c := h.serve()
	h.model.Script(say("Hello, curl."))
	write(t, h.Workspace, ".curlrc", "fail\nsilent\nshow-error\nmax-time = 30\n")
	h.Env = append(h.Env, "ID="+c.ID, "TOKEN="+c.Token, "CURL_HOME="+h.Workspace)
	// The stream has no end, so it is read in the foreground, up to the reply.
	script := strings.NewReplacer("localhost:3000", h.server.URL, "/out &", "/out >&3 &").Replace(e.text)
	has(t, h.shell("mkfifo stream; exec 3<>stream\n"+script+"timeout 30 grep -m1 'Hello, curl' <&3; kill $!"), "publicAccessToken", "Hello, curl.")
}

func usesTheBridge(t *testing.T, e example) {
	arenabin.Require(t, "python3")
	h := newScriptedHome(t)
	h.serve()
	write(t, h.Workspace, "prompt.md", h.operator("GET", "/connection", nil).Get("prompt").Str)
	for _, block := range examples(t, filepath.Join(h.Workspace, "prompt.md")) {
		if block.language == "python" {
			write(t, h.Workspace, "arena.py", block.text)
		}
	}
	write(t, h.Workspace, "README.md", "Read me.")
	write(t, h.Workspace, "arguments.json", `{"path": "new.txt", "content": "Written."}`)
	has(t, h.shell(e.text)+read(t, h.Workspace, "new.txt"), "run_command", "Read me.", "Written.")
}

// namesWhatExists is for commands that cannot be run, since they need a key, a terminal or
// another machine, or take long. It checks their variables, subcommands, flags and tests.
func namesWhatExists(t *testing.T, e example) {
	known := read(t, checkout, ".env.example")
	for _, variable := range regexp.MustCompile(`\b(?:ARENA_\w+|\w+_API_KEY)=`).FindAllString(e.text, -1) {
		if !strings.HasPrefix(variable, "ARENA_TEST_") && !regexp.MustCompile(`\b`+variable).MatchString(known) {
			t.Errorf("%s is not in .env.example", variable)
		}
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(e.text), e.page)
	must(t, err)
	for node := range syntax.Preorder(script) {
		command, ok := node.(*syntax.CallExpr)
		if !ok || len(command.Args) < 2 || !slices.Contains([]string{"arena", "go"}, command.Args[0].Lit()) {
			continue
		}
		words, err := expand.Fields(nil, command.Args...)
		must(t, err)
		switch {
		case words[0] == "arena":
			arenaTakes(t, words[1:])
		case words[1] == "run" && words[2] == "./cmd/arena":
			arenaTakes(t, words[3:])
		case words[1] == "test" && !slices.Contains(words, "./..."):
			goTestTakes(t, words[2:])
		}
	}
}

// arenaTakes has the arguments parsed, and nothing done.
func arenaTakes(t *testing.T, args []string) {
	help := newHome(t, "").command(append(args, "--help")...)
	// An unknown subcommand gets the help of its parent, which lists the known ones.
	if strings.Contains(help, "Available Commands:") && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		t.Errorf("arena %q is no command", args)
	}
}

func goTestTakes(t *testing.T, args []string) {
	var source string
	for _, arg := range args {
		if strings.HasPrefix(arg, "./") {
			for _, path := range glob(t, filepath.Join(checkout, arg, "*_test.go")) {
				source += read(t, path)
			}
		}
	}
	functions := regexp.MustCompile(`(?m)^func ((?:Test|Benchmark|Fuzz)\w+)`).FindAllStringSubmatch(source, -1)
	for i, arg := range args {
		switch arg {
		case "-run", "-bench", "-fuzz":
			names, _, _ := strings.Cut(args[i+1], "/")
			for name := range strings.SplitSeq(names, "|") {
				if name != "^$" && !slices.ContainsFunc(functions, func(f []string) bool { return regexp.MustCompile(name).MatchString(f[1]) }) {
					t.Errorf("%s %s matches nothing", arg, name)
				}
			}
		case "-v", "-count", "-timeout", "-benchtime", "-benchmem", "-fuzztime", "-fuzzminimizetime":
		default:
			if name, isFlag := strings.CutPrefix(arg, "-"); isFlag && !regexp.MustCompile(`flag\.\w+\("`+name+`"`).MatchString(source) {
				t.Errorf("the tests have no flag %s", arg)
			}
		}
	}
}
