// Package interop_test runs the suite in which a JavaScript client drives the binary.
package interop_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/arena/arena/testing/arenabin"
)

func TestMain(m *testing.M) { arenabin.Main(m) }

func TestNPMClient(t *testing.T) {
	runSuite(t, "node_modules/@qwen-code/arena-agent/dist/sdk.js")
}

func TestOwnClient(t *testing.T) {
	runSuite(t, "../../server/web/dist/sdk.js")
}

// runSuite runs the suite with the SDK that is the ES module at this path.
func runSuite(t *testing.T, sdk string) {
	arenabin.Require(t, "node", "npm", "bash")
	install(t)
	// After a failure, a client may go on reconnecting for ever.
	node := exec.CommandContext(t.Context(), "node", "--test", "--test-force-exit", "--test-reporter=spec", "suite/index.test.js")
	node.Env = append(arenabin.SystemEnv(), "ARENA_TEST_BINARY="+arenabin.Path(t), "ARENA_TEST_SDK="+sdk)
	node.Stdout, node.Stderr = t.Output(), t.Output()
	if err := node.Run(); err != nil {
		t.Fatalf("the suite failed: %v", err)
	}
}

// install brings node_modules in line with the lock file, unless it is already.
func install(t *testing.T) {
	stamp := filepath.Join("node_modules", ".installed-lock.json")
	lock, err := os.ReadFile("package-lock.json")
	if err != nil {
		t.Fatal(err)
	}
	if installed, err := os.ReadFile(stamp); err == nil && bytes.Equal(installed, lock) {
		return
	}
	npm := exec.CommandContext(t.Context(), "npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund")
	if output, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("npm ci: %v\n%s", err, output)
	}
	// As a module of its own, the folder is no part of ./... whatever it holds.
	if err := os.WriteFile(filepath.Join("node_modules", "go.mod"), []byte("module node_modules\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(stamp, lock, 0o666); err != nil {
		t.Fatal(err)
	}
}
