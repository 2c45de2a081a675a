//go:build unix

package console_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/arena/arena/server"
)

func (s *site) tunnelIs(state string) reply {
	s.Helper()
	return s.until(func() reply { return s.get("tunnel") }, "status.state", state)
}

func TestAQuickTunnelReachesOnlyTheGateway(t *testing.T) {
	const host = "some-words.trycloudflare.com"
	s := newSite(t, nil)
	s.do("POST", "tunnel/start", object{"mode": "quick"}).is(204)
	running := s.tunnelIs("connected")
	target := running.at("target")
	running.says(200, "--url "+target)
	s.do("POST", "tunnel/start", object{"mode": "quick"}).is(409)
	s.get("connection").is(200, "url", "https://"+host+"/mcp")

	briefing := toolCall("get_task_briefing", nil)
	s.send("POST", target+"/mcp", gatewayToken, host, briefing).is(200, "result.structuredContent.workspace", s.dir)
	s.send("POST", target+"/mcp", "wrong", host, briefing).is(401)
	s.send("POST", target+"/mcp", gatewayToken, "other.trycloudflare.com", briefing).is(403)
	for _, path := range []string{"/", "/api/operator/connection", "/api/chat/sessions"} {
		s.send("GET", target+path, s.token, host, nil).is(403)
		s.send("GET", target+path, s.token, "", nil).is(404)
	}

	s.do("POST", "tunnel/stop", nil).is(204)
	s.get("tunnel").is(200, "status.state", "stopped", "target", "")
	s.send("POST", s.url+"/mcp", gatewayToken, host, briefing).is(403)
	if err := must(net.Listen("tcp", strings.TrimPrefix(target, "http://"))).Close(); err != nil { // so its port is free
		t.Error(err)
	}
}

func TestATunnelsTokenIsKeptAndNeverShown(t *testing.T) {
	const token = "eyJhIjoic3RhbmQtaW4iLCJ0IjoidGVzdCJ9"
	further := listen()
	s := newSite(t, nil, func(o *server.Options) { o.GatewayListener = further })
	s.do("POST", "tunnel/start", object{"mode": "token", "token": "short"}).says(400, "not a tunnel's token")
	for _, given := range []string{"cloudflared service install " + token, ""} {
		s.do("POST", "tunnel/start", object{"mode": "token", "token": given}).is(204)
		running := s.tunnelIs("connected").is(200, "target", "http://"+further.Addr().String(), "kept.hasToken", "true").says(200, "'[redacted]'")
		if strings.Contains(running.body, token) {
			t.Errorf("the token is in %s", running.body)
		}
		s.do("POST", "tunnel/stop", nil).is(204)
	}
	s.do("DELETE", "tunnel/token", nil).is(204)
	s.do("POST", "tunnel/start", object{"mode": "token"}).is(400)
}

func TestATunnelThatFailsSaysWhy(t *testing.T) {
	s := newSite(t, nil)
	s.do("POST", "tunnel/start", object{"mode": "named", "name": "--help"}).is(400)
	s.do("POST", "tunnel/start", object{"mode": "named", "name": "unknown"}).is(204)
	s.tunnelIs("failed").says(200, "neither the ID nor the name").is(200, "kept.name", "unknown")

	s = newSite(t, nil, func(o *server.Options) { o.Console.Cloudflared = filepath.Join(t.TempDir(), "absent") })
	s.do("POST", "tunnel/start", object{"mode": "quick"}).says(500, "install it")
	s.get("tunnel").is(200, "target", "")
}

func TestAForeignCloudflaredIsNoticedAndLeftAlone(t *testing.T) {
	s, program := newSite(t, nil), filepath.Join(t.TempDir(), "cloudflared")
	if err := os.Symlink(must(exec.LookPath("sleep")), program); err != nil {
		t.Fatal(err)
	}
	foreign := exec.Command(program, "60")
	if err := foreign.Start(); err != nil {
		t.Fatal(err)
	}
	if err := s.server.StartTunnel(server.TunnelOptions{Name: "home"}); err != nil {
		t.Error(err)
	}
	pid := fmt.Sprint(foreign.Process.Pid)
	s.tunnelIs("connected").is(200, "status.name", "home", "others.#(=="+pid+")", pid)
	s.do("POST", "tunnel/stop", nil).is(204)
	_ = foreign.Process.Signal(syscall.SIGUSR1)
	if _ = foreign.Wait(); foreign.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGUSR1 {
		t.Errorf("it had ended before: %v", foreign.ProcessState)
	}
}
