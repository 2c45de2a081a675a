// Package arenabin builds and runs the arena command for this module's own tests.
// It is no part of the promised API.
//
//	func TestMain(m *testing.M) { arenabin.Main(m) }
//
//	server := arenabin.New(t, "ARENA_MODEL=mock/widgets").Serve()
package arenabin

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/arena/arena"

var binary string // set by Main

// Main builds the command, runs the package's tests and removes the command.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "arenabin")
	if err == nil {
		err = build(dir)
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, "building arena:", err)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(dir) // it is in the system's temporary folder
	os.Exit(code)
}

func build(dir string) error {
	binary = filepath.Join(dir, "arena")
	if goruntime.GOOS == "windows" {
		binary += ".exe"
	}
	// Git refuses to describe a checkout that another user owns.
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", binary, module+"/cmd/arena")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// Path returns the command that Main built.
func Path(t testing.TB) string {
	t.Helper()
	if binary == "" {
		t.Fatal("call arenabin.Main from TestMain")
	}
	DependOnSources(t)
	return binary
}

// DependOnSources makes go test drop its cached result when any file of the module
// changes. It notes the folders that a test reads, but not those that a child process does.
func DependOnSources(t testing.TB) {
	t.Helper()
	if err := listSources(); err != nil {
		t.Fatal(err)
	}
}

var listSources = sync.OnceValue(func() error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return fmt.Errorf("finding the module: %w", err)
	}
	return fs.WalkDir(os.DirFS(strings.TrimSpace(string(root))), ".", func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
})

// Require skips the test if a program is missing, or fails it under CI=true.
func Require(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
			t.Fatalf("%s is not installed: %v", program, err)
		} else if err != nil {
			t.Skipf("%s is not installed: %v", program, err)
		}
	}
}
