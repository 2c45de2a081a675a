package console

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/settings"
)

var (
	//go:embed prompt.md
	prompt string
	//go:embed bridge.py
	bridge string
)

// describeConnection returns all that a client can be given, as it is at this moment.
func (f *Face) describeConnection(r *http.Request) (any, error) {
	token, source, tokenErr := f.Token.Token(r.Context())
	values, valuesErr := f.Gateway.Settings.Read(r.Context())
	if err := cmp.Or(tokenErr, valuesErr); err != nil {
		return nil, err
	}
	publicHost := cmp.Or(f.Tunnel.Host(), values.Text(settings.PublicHost))
	address, err := addressOf(r, publicHost)
	if err != nil {
		return nil, err
	}
	if chosen := r.URL.Query().Get("workspace"); chosen != "" {
		folder, err := f.Workspaces.Find(r.Context(), chosen)
		if err != nil {
			return nil, err
		}
		address.RawQuery = url.Values{"workspace": {folder.ID}}.Encode()
	}
	type entry struct {
		Type    string `json:"type"`
		URL     string `json:"url"`
		Headers object `json:"headers"`
	}
	link := address.String()
	client, err := json.MarshalIndent(object{"mcpServers": object{"arena": entry{"http", link, object{"Authorization": "Bearer " + token}}}}, "", "  ")
	// Go and Python quote printable ASCII alike.
	script := strings.NewReplacer(`"{url}"`, strconv.Quote(link), `"{token}"`, strconv.Quote(token)).Replace(bridge)
	return object{
		"url": link, "token": token, "source": source, "publicHost": publicHost, "client": string(client),
		"prompt": strings.NewReplacer("{url}", link, "{token}", token, "{bridge}", strings.TrimSpace(script)).Replace(prompt),
	}, err
}

// addressOf returns the public address if there is one, unless the request chooses.
func addressOf(r *http.Request, publicHost string) (url.URL, error) {
	local := url.URL{Scheme: "http", Host: r.Host, Path: gateway.Path}
	if r.TLS != nil || strings.EqualFold(r.Header.Get("X-Forwarded-Proto"), "https") {
		local.Scheme = "https"
	}
	switch chosen := r.URL.Query().Get("address"); {
	case chosen == "local", chosen == "" && publicHost == "":
		return local, nil
	case chosen != "" && chosen != "public":
		return local, arenaerr.Validation.Errorf("address must be local or public")
	case publicHost == "":
		return local, arenaerr.Conflict.Errorf("there is no public address now: start a quick tunnel, or set the public host")
	}
	return url.URL{Scheme: "https", Host: publicHost, Path: gateway.Path}, nil
}
