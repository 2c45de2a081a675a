package auth

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
)

// Loopback reports whether an IP address with a port is this machine's own.
func Loopback(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && parsed.Addr().IsLoopback()
}

// whyNotLocal returns "" for a request that a program on this machine made, or
// a page there that is this server's own or allowed. CheckSource has seen it already.
func (g *Guard) whyNotLocal(r *http.Request) string {
	if !Loopback(r.RemoteAddr) {
		return "this one comes from another machine"
	}
	if !loopbackHost(r.Host) {
		return fmt.Sprintf("this one is for the host %.200q", r.Host)
	}
	for name := range r.Header {
		if forwarding(name) {
			return fmt.Sprintf("this one came through a proxy (%.200s)", name)
		}
	}
	if fromAnotherSite(r) && !g.listedOrigin(r) {
		return "this one was made by another site's page"
	}
	return ""
}

func loopbackHost(host string) bool {
	name := hostName(host)
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

func forwarding(header string) bool {
	switch header {
	case "Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip":
		return true
	}
	return strings.HasPrefix(header, "X-Forwarded-")
}
