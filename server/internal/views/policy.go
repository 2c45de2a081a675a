package views

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/arena/arena/widget"
)

const (
	maxDomains     = 32 // of each kind, so that the header stays within what proxies take
	maxDomainBytes = 256
)

// domains are those that a view has declared and may use.
type domains struct {
	Connect  []string `json:"connectDomains,omitempty"`
	Resource []string `json:"resourceDomains,omitempty"`
	Frame    []string `json:"frameDomains,omitempty"`
	BaseURI  []string `json:"baseUriDomains,omitempty"`
}

// hostSource has no room for a keyword, a bare scheme, a lone * or another directive.
var hostSource = sync.OnceValue(func() *regexp.Regexp {
	const scheme, label = `(?:(?:https?|wss?)://)?`, `[a-z0-9-]+`
	return regexp.MustCompile(`^` + scheme + `(?:\*\.)?` + label + `(?:\.` + label + `)*(?::(?:\d{1,5}|\*))?(?:/[\w.~%@/-]*)?$`)
})

// domainsOf trusts no declaration: a view may come from a script or a host's own type.
func domainsOf(view widget.View) domains {
	parsed := func(declared []string) (hosts []string) {
		for _, domain := range declared {
			if len(hosts) < maxDomains && len(domain) <= maxDomainBytes && hostSource().MatchString(strings.ToLower(domain)) {
				hosts = append(hosts, domain)
			}
		}
		return hosts
	}
	return domains{parsed(view.ConnectDomains), parsed(view.ResourceDomains), parsed(view.FrameDomains), parsed(view.BaseURIDomains)}
}

// policy is a view's Content-Security-Policy. Its sandbox makes the origin opaque even
// outside a frame. Forms are allowed for their submit events, and go nowhere.
func (d domains) policy() string {
	directive := func(name, own string, hosts []string) string {
		return name + " " + cmp.Or(strings.TrimSpace(own+" "+strings.Join(hosts, " ")), "'none'")
	}
	return strings.Join([]string{
		"sandbox allow-scripts allow-forms", "default-src 'none'", "form-action 'none'",
		directive("script-src", "'unsafe-inline'", d.Resource),
		directive("style-src", "'unsafe-inline'", d.Resource),
		directive("img-src", "data: blob:", d.Resource),
		directive("media-src", "data: blob:", d.Resource),
		directive("font-src", "data:", d.Resource),
		directive("connect-src", "", d.Connect),
		directive("frame-src", "", d.Frame),
		directive("base-uri", "", d.BaseURI),
	}, "; ")
}
