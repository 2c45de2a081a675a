//go:build unix

package builtin_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	goruntime "runtime"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

type commandData struct {
	Status, Stdout, Stderr string
	ExitCode               *int `json:"exit_code"`
	StdoutTruncated        bool `json:"stdout_truncated"`
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
}

func (h host) bash(command string) commandData {
	h.t.Helper()
	need(h.t, "bash")
	return dataOf[commandData](h.t, h.call("bash", object{"command": command}))
}

// prints runs a command that must succeed with exactly this output.
func (h host) prints(command, want string) {
	h.t.Helper()
	if got := h.bash(command); got.Stdout != want || got.ExitCode == nil || *got.ExitCode != 0 {
		h.t.Errorf("%.200s\ngot %+v, want %q", command, got, want)
	}
}

func TestBashResult(t *testing.T) {
	h := newHost(t)
	h.prints(`mkdir sub; word=数据; echo ~ ${#word}`, "/home/user 2\n")
	result := h.call("bash", object{"command": "pwd; printf oops >&2; exit 3", "cwd": "/home/user/sub"})
	if got := result.StructuredContent.Text(); got != "/home/user/sub\noops\nExit code 3." {
		t.Errorf("reads as %q", got)
	}
	wantData(t, result, `{"status":"completed","stdout":"/home/user/sub\n","stderr":"oops","exit_code":3,"stdout_truncated":false,"stderr_truncated":false,
		"duration_ms":`+strconv.Itoa(int(dataOf[object](t, result)["duration_ms"].(float64)))+`}`)
	if got := h.bash("kill -9 $$"); *got.ExitCode != 137 {
		t.Errorf("exit code %d after SIGKILL", *got.ExitCode)
	}
	h.refuses("bash", object{"command": "true", "cwd": "absent"}, arenaerr.NotFound, "absent")
	h.refuses("bash", object{"command": "true", "timeout": 1801}, arenaerr.Validation, "timeout")
	h.refuses("bash", object{"command": "echo \x00"}, arenaerr.Validation, "NUL")
}

func TestBashRunsACommandTooLongForOneArgument(t *testing.T) {
	h := newHost(t)
	content := strings.Repeat("数", 63_000)
	h.prints("cat > f <<'EOF'\n"+content+"\nEOF\necho $#", "0\n")
	if h.get("f") != content+"\n" {
		t.Error("the file differs")
	}
}

func TestBashNeverWaitsForAPerson(t *testing.T) {
	need(t, "git")
	for _, name := range []string{"EDITOR", "VISUAL", "GIT_EDITOR", "PAGER", "GIT_PAGER", "GIT_ASKPASS"} {
		t.Setenv(name, "sleep 60;")
	}
	h := newHost(t)
	h.prints("cat; read line </dev/tty || echo no terminal", "no terminal\n")
	h.prints(`git init -q; git config user.name test; git config user.email test@example.com
		git commit --allow-empty || git commit -q --allow-empty -m first; git -p log --format=%s`, "first\n")
	h.prints(`printf 'protocol=https\nhost=example.invalid\n' | git credential fill 2>&1 | grep -c 'prompts disabled'`, "1\n")
}

func TestBashInheritsPathButNoSecrets(t *testing.T) {
	for _, name := range []string{"ARENA_TOKEN", "ARENA_EXTRA_BODY", "OPENAI_API_KEY", "GROQ_API_KEY", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "npm_config__authToken"} {
		t.Setenv(name, "classified")
	}
	t.Setenv("TOKENIZERS_PARALLELISM", "kept")
	t.Setenv("PATH", os.Getenv("PATH")+":/toolchain")
	h := newHost(t)
	h.put(".bash_profile", "echo profile")
	h.prints("env | grep classified; echo $TOKENIZERS_PARALLELISM ${PATH##*:}", "kept /toolchain\n")
}

func TestBashLeavesBackgroundProcessesRunning(t *testing.T) {
	t.Parallel()
	h, wrappers := newHost(t), []string{"", "nohup"}
	if goruntime.GOOS == "linux" {
		wrappers = append(wrappers, "setsid")
	}
	for _, wrapper := range wrappers {
		got := h.bash(wrapper + " sleep 60 & echo $!")
		pid, err := strconv.Atoi(strings.TrimSpace(got.Stdout))
		check(t, err)
		check(t, unix.Kill(pid, unix.SIGKILL))
		if got.ExitCode == nil || *got.ExitCode != 0 {
			t.Errorf("under %q: %+v", wrapper, got)
		}
	}
}

func TestBashCutsTheMiddleOfLongOutput(t *testing.T) {
	h := newHost(t)
	h.prints(`yes € | head -n 20000 | tr -d '\n'`, strings.Repeat("€", 20_000))
	for _, count := range []string{"20000", "120000", "1000000"} {
		got := h.bash(`printf A; yes € | head -n ` + count + ` | tr -d '\n'; printf Z`)
		if length := utf8.RuneCountInString(got.Stdout); !got.StdoutTruncated || length > 20_000 || length < 19_900 ||
			!strings.HasPrefix(got.Stdout, "A€") || !strings.HasSuffix(got.Stdout, "€Z") || strings.Contains(got.Stdout, "\uFFFD") {
			t.Errorf("%s characters became %d, truncated %v", count, length, got.StdoutTruncated)
		}
	}
}

func TestBashMemoryDoesNotGrowWithOutput(t *testing.T) {
	h := newHost(t)
	var before, after goruntime.MemStats
	goruntime.ReadMemStats(&before)
	got := h.bash("yes | head -c 600000000")
	goruntime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 32<<20 || !strings.Contains(got.Stdout, "600000000 bytes") {
		t.Errorf("allocated %d MB; truncated %v", allocated>>20, got.StdoutTruncated)
	}
}

// runStubborn runs a command whose child holds a pipe open, and returns once that
// child has died. It calls started when the child is running.
func runStubborn(ctx context.Context, t *testing.T, params object, started func()) executor.ToolResult {
	t.Helper()
	need(t, "bash")
	h := newHost(t)
	check(t, unix.Mkfifo(h.path("alive"), 0o600))
	h.put("child", "trap '' TERM; echo so far; exec 3>alive; sleep 30; touch late")
	results := make(chan executor.ToolResult, 1)
	go func() { results <- h.ExecuteTool(ctx, "bash", params) }()
	alive, err := os.Open(h.path("alive"))
	check(t, err)
	defer alive.Close()
	started()
	_, err = io.Copy(io.Discard, alive)
	check(t, err)
	if _, err := os.Stat(h.path("late")); err == nil {
		t.Error("the child ran to its end")
	}
	return <-results
}

func TestBashTimeoutEndsEveryChild(t *testing.T) {
	t.Parallel()
	result := runStubborn(t.Context(), t, object{"command": "bash child & wait", "timeout": 2}, func() {})
	check(t, result.Err())
	if got := dataOf[commandData](t, result); got != (commandData{Status: "completed", Stdout: "so far\n", Stderr: "command exceeded 2s"}) {
		t.Errorf("got %+v", got)
	}
}

func TestBashCancelEndsEveryChild(t *testing.T) {
	t.Parallel()
	commands := map[string]string{"shell waits": "bash child & wait", "shell has exited": "bash child &"}
	if goruntime.GOOS == "linux" {
		commands["child in its own group"] = "set -m; bash child & wait"
	}
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result := runStubborn(ctx, t, object{"command": command}, cancel)
			got := dataOf[commandData](t, result)
			if !errors.Is(result.Err(), arenaerr.Cancelled) || got.Stdout != "so far\n" || got.ExitCode != nil || !strings.Contains(got.Stderr, "stopped") {
				t.Errorf("got %+v, %v", got, result.Err())
			}
		})
	}
}

func TestBashKnowsTheVirtualHome(t *testing.T) {
	for _, folder := range []string{"plain", "it's a \"$dir\" `x` \\ *"} {
		h := newHostIn(t, folder)
		h.put("f", "found\n")
		for _, command := range []string{
			`cat /home/user/f`,
			`cat "/home/user/f"`,
			`cat '/home/user/f'`,
			`cat $'/home/user/\x66'`,
			`cat </home/user/f`,
			`cd /home/user && cat f`,
			`cat /home/user/{f,g} 2>/dev/null || true`,
			`cat /home/user/f*`,
			`p=/home/user; cat "$p/f"`,
			`cat "${unset:-/home/user/f}"`,
			`cat ${unset:-/home/user/f}`,
			`echo "$(cat /home/user/f)"`,
			`echo "$(cat '/home/user/f')"`,
			"echo \"`cat /home/user/f`\"",
			`: 数据; cat '/home/user/f' # isn't /home/user`,
			"read -r p <<EOF\n/home/user/f\nEOF\ncat \"$p\"",
			"read -r p <<'EOF'\n/home/user/f\nEOF\ncat \"$p\"",
			"read -r p <<-\\EOF\n\t/home/user/f\n\tEOF\ncat \"$p\" \"/home/user/\"g 2>&- || true",
			"cat <<EOF\n$(cat /home/user/f)\nEOF",
			`sh -c 'cat /home/user/f'`,
			`bash -ec "cat '/home/user/f'"`,
			`p=-I/home/user/f; cat "${p#-I}"`,
			`p=file:///home/user/f; cat "${p#file://}"`,
		} {
			h.prints(command, "found\n")
		}
		h.prints(`pwd -P; ls /home/user/f; echo "$PWD".`, "/home/user\n/home/user/f\n/home/user.\n")
		h.prints(`p=x; echo /home/username /home/user.bak /home/user-2 /mnt/home/user ./home/user "$p"/home/user ${p}/home/user | tr / :`,
			":home:username :home:user.bak :home:user-2 :mnt:home:user .:home:user x:home:user x:home:user\n")
	}
	newHostIn(t, "a b").refuses("bash", object{"command": `cat "/home/user/f`}, arenaerr.Validation, "not run")
}

func TestBashAnnouncesWhatItChanged(t *testing.T) {
	need(t, "bash")
	h := newHost(t)
	for _, name := range []string{"same", "changed", "moved", "removed"} {
		h.put(name, "x")
		check(t, os.Chtimes(h.path(name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	wantFiles(t, h.call("bash", object{"command": `mkdir a node_modules; touch a/new node_modules/x .hidden; ln -s .. link
		printf y > changed; mv moved there; rm removed; cat same; exit 1`}), "changed", "there", "a/new")
	if got := len(h.call("bash", object{"command": "touch n{1..150}"}).Files); got != 100 {
		t.Errorf("announced %d files", got)
	}
	h.prints("mkdir vast; touch -t 200001010000 vast/{1..5100}", "")
	wantFiles(t, h.call("bash", object{"command": "rm n{1..150}; touch top"}), "top")
}
