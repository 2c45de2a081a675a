package auth

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// CheckSource refuses a request for a host that is not this server's, or from a
// page that may not call it. A page of another origin that may, gets the headers
// that let it read the reply.
func (g *Guard) CheckSource(w http.ResponseWriter, r *http.Request, credential Credential) error {
	header := w.Header()
	header.Add("Vary", "Origin")
	for _, origin := range r.Header["Origin"] {
		switch {
		case g.Origins[originName(origin)]:
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Allow-Credentials", "true")
			header.Set("Access-Control-Expose-Headers", "Retry-After, Content-Disposition")
		case origin == "null" && credential == Ticket: // a sandboxed frame
			header.Set("Access-Control-Allow-Origin", origin)
		case origin == "null":
			return arenaerr.Denied.Errorf(`requests from the origin "null" are not allowed: serve the page over HTTP, and add its origin to ARENA_ALLOWED_ORIGINS`)
		case !ownOrigin(r, origin):
			return arenaerr.Denied.Errorf("requests from the origin %.200q are not allowed: add it to ARENA_ALLOWED_ORIGINS", origin)
		}
	}
	// Whoever owns a name can point it at this machine, which makes the server that
	// page's own origin. An address cannot be pointed elsewhere.
	for _, host := range hostsOf(r) {
		name := hostName(host)
		if _, err := netip.ParseAddr(name); err != nil && name != "localhost" && !g.Hosts[name] && !g.isPublicHost(r, name) {
			return arenaerr.Denied.Errorf("requests for the host %.200q are not allowed: if that is this server's name, add it to ARENA_ALLOWED_HOSTS", name)
		}
	}
	return nil
}

// hostsOf returns the Host, and those that proxies say they were asked for.
func hostsOf(r *http.Request) []string {
	hosts := []string{r.Host}
	separator := func(c rune) bool { return strings.ContainsRune(",; \t", c) }
	for _, list := range r.Header["X-Forwarded-Host"] {
		hosts = append(hosts, strings.FieldsFunc(list, separator)...)
	}
	for _, list := range r.Header["Forwarded"] {
		for pair := range strings.FieldsFuncSeq(strings.ToLower(list), separator) {
			if host, ok := strings.CutPrefix(pair, "host="); ok {
				hosts = append(hosts, strings.Trim(host, `"`))
			}
		}
	}
	return hosts
}

// ownOrigin takes either scheme, since a proxy may have ended TLS.
func ownOrigin(r *http.Request, origin string) bool {
	origin = originName(origin)
	return slices.ContainsFunc(hostsOf(r), func(host string) bool {
		return origin == originName("http://"+host) || origin == originName("https://"+host)
	})
}

func (g *Guard) listedOrigin(r *http.Request) bool {
	return g.Origins[originName(r.Header.Get("Origin"))]
}

// fromAnotherSite also knows of links and images, which send no Origin.
func fromAnotherSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return site != "" && site != "none" && site != "same-origin"
}
