package mcpservers_test

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/testing/arenabin"
)

// serve starts the fixture on a free port of the loopback address.
func serve(t *testing.T, program string, stateless bool) mcp.Server {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().String()
	must(t, free.Close())
	fixture := exec.Command(program, "-http="+address, fmt.Sprint("-stateless=", stateless))
	must(t, fixture.Start())
	t.Cleanup(func() { _, _ = fixture.Process.Kill(), fixture.Wait() })
	// It announces its address before it listens, so there is no event to wait for.
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			must(t, connection.Close())
			return mcp.Server{Name: "fixture", URL: "http://" + address + "/mcp"}
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func TestTheGoSDKsConformanceFixture(t *testing.T) {
	arenabin.Require(t, "go")
	program := filepath.Join(t.TempDir(), "fixture.exe")
	run(t, "go", "build", "-o", program, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
	for version, own := range map[string][]step{
		"2025-11-25": {
			{"test_elicitation", `{"message":"Who?"}`, "username:Ada"},
			{"test_elicitation_sep1034_defaults", `{}`, "action=accept"},
			{"test_elicitation_sep1330_enums", `{}`, "action=accept"},
		},
		"2026-07-28": {
			{"test_input_required_result_multi_round", `{}`, "Ada"},
			{"test_input_required_result_sampling", `{}`, `"status":"error"`},
		},
	} {
		t.Run(version, func(t *testing.T) {
			w := converse(t, serve(t, program, version == "2026-07-28"), append(own,
				step{"test_simple_text", `{}`, "simple text"},
				step{"test_image_content", `{}`, "[image/png"},
				step{"test_audio_content", `{}`, "[audio/wav"},
				step{"test_embedded_resource", `{}`, "[resource test://"},
				step{"test_error_handling", `{}`, `"status":"error"`},
				step{"test_tool_with_progress", `{}`, ""},
				step{"test_x_mcp_header", `{"region":"north"}`, "north"},
				step{"test_input_required_result_elicitation", `{}`, "Ada"},
				step{"resources", `{"uri":"test://template/7/data"}`, "7"})...)
			if got := w.servers.Status()[0].Protocol; got != version {
				t.Errorf("the protocol is %s", got)
			}
			w.expectSent("data:image/png;base64,", true)
		})
	}
}
