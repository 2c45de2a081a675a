//go:build !race

// Package browser_test runs the suite in which Chromium uses the binary's web app.
// The binary embeds server/web/dist, so build that first after a change to its source.
// A race build leaves the suite out: it would test the same binary again.
package browser_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/testing/arenabin"
)

func TestMain(m *testing.M) { arenabin.Main(m) }

// TestBrowser runs each suite/NAME.test.js as the subtest NAME. ARENA_TEST_ONLY
// narrows them to the scenarios whose names match it.
func TestBrowser(t *testing.T) {
	chromium := arenabin.Chromium(t)
	arenabin.Require(t, "bash", "env", "git")
	arenabin.InstallPackages(t, ".")
	arenabin.InstallPackages(t, "../interop")       // whose model and server the suite imports
	arenabin.InstallPackages(t, "../../server/web") // whose tools build the manual's examples
	arenabin.InstallPackages(t, "../mcpservers")    // which has the published apps
	arenabin.InstallPackages(t, "../gateway")       // whose official client does a job in the console
	arenabin.InstallPackages(t, "../langservers")   // which that job needs
	files, err := filepath.Glob("suite/*.test.js")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no test files: %v", err)
	}
	args := []string{"--test", "--test-force-exit", "--test-reporter=spec"}
	if only := os.Getenv("ARENA_TEST_ONLY"); only != "" {
		args = append(args, "--test-name-pattern="+only)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".test.js"), func(t *testing.T) {
			t.Parallel()
			node := exec.CommandContext(t.Context(), "node", slices.Concat(args, []string{file})...)
			node.Env = append(arenabin.SystemEnv(),
				"HOME="+t.TempDir(),
				"ARENA_TEST_BINARY="+arenabin.Path(t),
				"ARENA_TEST_CHROMIUM="+chromium,
				"ARENA_TEST_SCREENSHOTS="+os.Getenv("ARENA_TEST_SCREENSHOTS"),
				"ARENA_TEST_SDK=../../server/web/dist/sdk.js",
			)
			node.Stdout, node.Stderr = t.Output(), t.Output()
			if err := node.Run(); err != nil {
				t.Fatalf("%s failed: %v", file, err)
			}
		})
	}
}
