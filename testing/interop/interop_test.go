// Package interop_test runs the suite in which a JavaScript client drives the binary.
package interop_test

import (
	"os/exec"
	"testing"

	"github.com/arena/arena/testing/arenabin"
)

func TestMain(m *testing.M) { arenabin.Main(m) }

func TestNPMClient(t *testing.T) {
	runSuite(t, "node_modules/@qwen-code/arena-agent/dist/sdk.js", "suite/index.test.js")
}

func TestOwnClient(t *testing.T) {
	runSuite(t, "../../server/web/dist/sdk.js", "suite/index.test.js", "suite/own-sdk.test.js")
}

// runSuite runs these files with the SDK that is the ES module at this path.
func runSuite(t *testing.T, sdk string, files ...string) {
	arenabin.Require(t, "node", "npm", "bash")
	arenabin.InstallPackages(t, ".")
	// After a failure, a client may go on reconnecting for ever.
	node := exec.CommandContext(t.Context(), "node", append([]string{"--test", "--test-force-exit", "--test-reporter=spec"}, files...)...)
	node.Env = append(arenabin.SystemEnv(), "ARENA_TEST_BINARY="+arenabin.Path(t), "ARENA_TEST_SDK="+sdk)
	node.Stdout, node.Stderr = t.Output(), t.Output()
	if err := node.Run(); err != nil {
		t.Fatalf("the suite failed: %v", err)
	}
}
