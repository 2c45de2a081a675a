package auth

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// CheckOrigin refuses a request that a page of another origin made. The scheme
// is not compared, since a proxy may have ended TLS.
func (g *Guard) CheckOrigin(r *http.Request) error {
	for _, origin := range r.Header["Origin"] {
		_, host, _ := strings.Cut(origin, "://")
		if host == "" || !strings.EqualFold(host, r.Host) {
			return arenaerr.Denied.Errorf("requests from the origin %.200q are not allowed", origin)
		}
	}
	return nil
}

// Loopback reports whether an IP address with a port is this machine's own.
func Loopback(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && parsed.Addr().IsLoopback()
}

// whyNotLocal returns "" for a request that a program on this machine made, or
// one of this server's own pages. CheckOrigin has seen it already.
func whyNotLocal(r *http.Request) string {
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
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "none" && site != "same-origin" {
		return "this one was made by another site's page"
	}
	return ""
}

func loopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

func forwarding(header string) bool {
	switch header {
	case "Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip":
		return true
	}
	return strings.HasPrefix(header, "X-Forwarded-")
}
