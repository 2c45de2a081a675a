package gateway

import (
	"net/url"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	viewScheme     = "ui://"
	resourceScheme = "arena://"
)

func (o offer) isUpstream() bool { return strings.HasPrefix(o.Source, upstreamSource) }

// addresses says which server a resource belongs to. It has, by each server with
// resources, the tool that lists and reads them.
type addresses map[string]string

func (f *Face) addresses() addresses {
	found := addresses{}
	for _, o := range f.catalog.current() {
		if o.isUpstream() && o.server == "" { // Arena has added it to the server's own
			found[strings.TrimPrefix(o.Source, upstreamSource)] = o.Name
		}
	}
	return found
}

// authority spells a server's name with what a URI's host may have.
func authority(server string) string {
	return strings.NewReplacer("+", "~20", "%", "~", "~", "~7E", ".", "~2E").Replace(url.QueryEscape(server))
}

func viewAddress(server, uri string) string {
	return viewScheme + authority(server) + "/" + strings.TrimPrefix(uri, viewScheme)
}

// qualify puts the server into an address. Views aside, those of an only server stay as they are.
func (a addresses) qualify(server, uri string) string {
	switch {
	case strings.HasPrefix(uri, viewScheme):
		return viewAddress(server, uri)
	case len(a) == 1 || a[server] == "":
		return uri
	}
	return resourceScheme + authority(server) + "/" + uri
}

// resolve undoes qualify. The server is "" if there is none for the address.
func (a addresses) resolve(address string) (server, uri string) {
	for server := range a {
		if rest, ok := strings.CutPrefix(address, viewAddress(server, "")); ok {
			return server, viewScheme + rest
		}
		if rest, ok := strings.CutPrefix(address, resourceScheme+authority(server)+"/"); ok {
			return server, rest
		}
		if len(a) == 1 && !strings.HasPrefix(address, viewScheme) {
			return server, address
		}
	}
	return "", ""
}

// qualifyContent leaves a link to the web as it is, since a client fetches that by itself.
func (a addresses) qualifyContent(server string, result *sdk.CallToolResult) {
	result.Content = slices.DeleteFunc(result.Content, func(c sdk.Content) bool { return c == nil })
	for _, content := range result.Content {
		switch c := content.(type) {
		case *sdk.ResourceLink:
			if !strings.HasPrefix(c.URI, "https://") {
				c.URI = a.qualify(server, c.URI)
			}
		case *sdk.EmbeddedResource:
			if c.Resource != nil {
				c.Resource.URI = a.qualify(server, c.Resource.URI)
			}
		}
	}
}
