//go:build linux && (amd64 || arm64)

package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// listen returns the address of a listener, whose backlog takes the connections.
func listen(t *testing.T, network, address string) net.Addr {
	listener, err := net.Listen(network, address)
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener.Addr()
}

// serveDNS answers every question with 127.0.0.9.
func serveDNS(t *testing.T) *net.UDPAddr {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(t, err)
	var server sync.WaitGroup
	t.Cleanup(func() { conn.Close(); server.Wait() })
	server.Go(func() {
		for query := make([]byte, 512); ; {
			n, peer, err := conn.ReadFrom(query)
			if err != nil {
				return
			}
			const question = "\x01a\x04test\x00\x00\x01\x00\x01"
			reply := string(query[:min(n, 2)]) + "\x81\x80\x00\x01\x00\x01\x00\x00\x00\x00" + question +
				"\xc0\x0c\x00\x01\x00\x01\x00\x00\x00\x01\x00\x04\x7f\x00\x00\x09"
			_, _ = conn.WriteTo([]byte(reply), peer)
		}
	})
	return conn.LocalAddr().(*net.UDPAddr)
}

func TestTheNetworkIsClosedUntilGranted(t *testing.T) {
	need(t, "node", "perl")
	onEachKernel(t, func(t *testing.T, m *machine) {
		dns := serveDNS(t)
		scripts := []string{
			fmt.Sprintf(`: >/dev/tcp/127.0.0.1/%d`, listen(t, "tcp", "127.0.0.1:0").(*net.TCPAddr).Port),
			fmt.Sprintf(`echo >/dev/udp/127.0.0.1/%d`, dns.Port),
			fmt.Sprintf(`node -e 'dns.setServers(["%s"]); dns.resolve4("a.test", (e, a) => process.exit(a == "127.0.0.9" ? 0 : 1))'`, dns),
			`node -e 'os.networkInterfaces(); const s = net.createServer().listen(0, "127.0.0.1", () => s.close())'`,
		}
		m.refuses(scripts...)
		m.grant.Network = true
		for _, script := range scripts {
			m.prints(script, "")
		}
	})
}

func TestInertSocketsReachNothing(t *testing.T) {
	need(t, "perl")
	onEachKernel(t, func(t *testing.T, m *machine) {
		t.Chdir(m.root)
		listen(t, "unix", "stream")
		m.grant.InertSockets = true
		perl := func(code string) string {
			return `cd $ROOT; perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0) and ` + code + ` or die $!'`
		}
		m.prints(perl(`bind(S, pack("Sa*", AF_UNIX, "own")) and listen(S, 1) and !-e "own" and print "ok"`), "ok")
		m.refuses(perl(`connect(S, pack("Sa*", AF_UNIX, "stream"))`), perl(`socket(D, AF_UNIX, SOCK_DGRAM, 0)`), perl(`socket(T, AF_INET, SOCK_STREAM, 0)`))
	})
}

func TestOtherSocketsStayClosed(t *testing.T) {
	need(t, "perl")
	onEachKernel(t, func(t *testing.T, m *machine) {
		t.Chdir(m.root) // a socket's path has to be short
		abstract := fmt.Sprint("arena-test-", os.Getpid())
		listen(t, "unix", "@"+abstract)
		listen(t, "unix", "stream")
		for _, name := range []string{"datagram", "@" + abstract} {
			conn, err := net.ListenPacket("unixgram", name)
			check(t, err)
			defer conn.Close()
		}
		perl := func(code string) string { return `cd $ROOT; perl -MSocket -e '` + code + ` or die $!'` }
		for _, m.grant.Network = range []bool{false, true} {
			for _, name := range []string{"stream", `\0` + abstract} {
				m.refuses(perl(`socket(S, AF_UNIX, SOCK_STREAM, 0) and connect(S, pack("Sa*", AF_UNIX, "` + name + `"))`))
			}
			for _, name := range []string{"datagram", `\0` + abstract} {
				m.refuses(perl(`socketpair(A, B, AF_UNIX, SOCK_DGRAM, 0) and send(A, "x", 0, pack("Sa*", AF_UNIX, "` + name + `"))`))
			}
			m.prints(perl(`socketpair(A, B, AF_UNIX, SOCK_STREAM, 0) and syswrite(A, "x") and sysread(B, $x, 1) and print $x`), "x")

			// These sockets are only made, never used.
			for _, kind := range [][3]int{
				{unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP}, {unix.AF_INET6, unix.SOCK_STREAM, unix.IPPROTO_SCTP},
				{unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_RAW}, {unix.AF_PACKET, unix.SOCK_RAW, 0},
				{unix.AF_VSOCK, unix.SOCK_STREAM, 0}, {unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_SOCK_DIAG},
				{1<<32 | unix.AF_UNIX, unix.SOCK_STREAM, 0},
			} {
				m.answers(call(unix.SYS_SOCKET, fmt.Sprintf("%d, %d, %d", kind[0], kind[1], kind[2])), unix.EPERM)
			}
		}
	})
}
