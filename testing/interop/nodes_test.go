package interop_test

import (
	"os/exec"
	"testing"

	"github.com/arena/arena/testing/arenabin"
	"github.com/arena/arena/testing/pgtest"
)

func TestNPMClientAcrossNodes(t *testing.T) {
	arenabin.Require(t, "node", "npm")
	arenabin.InstallPackages(t, ".")
	node := exec.CommandContext(t.Context(), "node", "--test", "--test-force-exit", "--test-reporter=spec", "suite/nodes.test.js")
	node.Env = append(arenabin.SystemEnv(), "ARENA_TEST_BINARY="+arenabin.Path(t),
		"ARENA_TEST_SDK=node_modules/@qwen-code/arena-agent/dist/sdk.js", "ARENA_TEST_DATABASE="+pgtest.Start(t).NewDatabase(t))
	node.Stdout, node.Stderr = t.Output(), t.Output()
	if err := node.Run(); err != nil {
		t.Fatalf("the suite failed: %v", err)
	}
}
