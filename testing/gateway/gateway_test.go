// Package gateway_test drives the binary's MCP gateway with the official clients.
package gateway_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/arena/arena/testing/arenabin"
)

func TestMain(m *testing.M) { arenabin.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	must(t, cmd.Run())
}

// awaitTool returns once the gateway lists a tool.
func awaitTool(t *testing.T, address, name string) {
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: address}, nil)
	must(t, err)
	defer client.Close()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		list, err := client.ListTools(t.Context(), nil)
		if must(t, err); slices.ContainsFunc(list.Tools, func(tool *sdk.Tool) bool { return tool.Name == name }) {
			return
		}
	}
	t.Fatalf("the gateway never listed %s", name)
}

func runSuite(t *testing.T, file string, env ...string) {
	arenabin.Require(t, "git", "bash")
	arenabin.InstallPackages(t, ".")
	node := exec.CommandContext(t.Context(), "node", "--test", "--test-force-exit", "--test-reporter=spec", file)
	node.Env = slices.Concat(arenabin.SystemEnv(), env, []string{"ARENA_TEST_BINARY=" + arenabin.Path(t)})
	run(t, node)
}

func TestARealJob(t *testing.T) {
	arenabin.InstallPackages(t, "../langservers")
	runSuite(t, "suite/job.test.js")
}

func TestGovernance(t *testing.T) { runSuite(t, "suite/governance.test.js") }

func TestAccess(t *testing.T) { runSuite(t, "suite/access.test.js") }

func TestPowerShell(t *testing.T) {
	arenabin.Require(t, "pwsh")
	runSuite(t, "suite/powershell.test.js")
}

// TestApps draws the gateway's apps in a host that is made of the official bridge.
func TestApps(t *testing.T) {
	chromium := arenabin.Chromium(t)
	arenabin.InstallPackages(t, "../browser")
	arenabin.InstallPackages(t, "../mcpservers")
	packages, err := filepath.Abs("../mcpservers")
	must(t, err)
	built := api.Build(api.BuildOptions{Bundle: true, GlobalName: "apps", Stdin: &api.StdinOptions{
		Contents: `export { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge"`, ResolveDir: packages,
	}})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors)
	}
	bridge := filepath.Join(t.TempDir(), "bridge.js")
	must(t, os.WriteFile(bridge, built.OutputFiles[0].Contents, 0o600))
	runSuite(t, "suite/apps.test.js", "ARENA_TEST_CHROMIUM="+chromium, "ARENA_TEST_BRIDGE="+bridge)
}
