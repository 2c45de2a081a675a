// Package preview shows workspace files to browsers. A sandboxed page can send no
// credential, so it and its sibling files load from an address that holds a ticket.
package preview

import (
	"errors"
	"net/http"
	"path"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

const (
	previewsPath = "/api/previews/"
	lifetime     = time.Hour
)

// errNoPreview does not say which part of an address is wrong.
var errNoPreview = arenaerr.NotFound.Errorf("this preview has expired or never existed: open the file again")

// Routes returns the route that issues a preview, below the path of a session, and
// those that serve one.
func Routes(host *agent.Host, session string) []route.Route {
	const folder = previewsPath + "{session}/{ticket}/"
	show := func(w http.ResponseWriter, r *http.Request, _ auth.Caller) error { return serve(w, r, host) }
	return []route.Route{
		{Method: http.MethodPost, Path: session + "/previews", Credential: auth.SessionToken, Handle: issue},
		{Method: http.MethodGet, Path: folder, Credential: auth.Ticket, Handle: show},
		{Method: http.MethodGet, Path: folder + "{path...}", Credential: auth.Ticket, Handle: show},
	}
}

func address(session, ticket string) string { return previewsPath + session + "/" + ticket + "/" }

func issue(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	var body struct {
		Path string `json:"path"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	} else if body.Path == "" {
		return arenaerr.Validation.Errorf("path is required: that of a file in the workspace")
	}
	folder, err := caller.Session.Workspace()
	if err != nil {
		return err
	}
	file, resolved, err := open(folder, ".", body.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	key, err := keyOf(r.Context(), caller.Session)
	if err != nil {
		return err
	}
	t := ticket{path.Dir(resolved), time.Now().Add(lifetime).Truncate(time.Second)}
	url := address(caller.Session.ID(), t.signed(key)) + EscapePath(path.Base(resolved))
	return httpjson.Reply(w, http.StatusOK, map[string]string{"url": url, "expiresAt": httpjson.Time(t.expires)})
}

func serve(w http.ResponseWriter, r *http.Request, host *agent.Host) error {
	w.Header().Set("Referrer-Policy", "no-referrer")
	session, err := host.Open(r.Context(), r.PathValue("session"))
	if errors.Is(err, arenaerr.NotFound) {
		return errNoPreview
	} else if err != nil {
		return err
	}
	text := r.PathValue("ticket")
	t, valid := verify(text, keyIn(session.Info().Attributes))
	if !valid {
		return errNoPreview
	}
	folder, err := session.Workspace()
	if err != nil {
		return err
	}
	name := r.PathValue("path")
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	if t.folder != "." {
		name = t.folder + "/" + name // not cleaned, so that ".." is seen and refused
	}
	return Send(w, r, folder, t.folder, name, policyFor(address(session.ID(), text)))
}

// policyFor confines a page to the files below an address. A source with a path
// needs a host, and behind a proxy the server does not know its own. So there are
// two policies, which must both allow a load: one names the origin, one the path.
func policyFor(address string) string {
	const own = " data: blob: 'unsafe-inline' 'unsafe-eval'"
	return "default-src *:*" + address + own + ", default-src 'self'" + own + "; form-action 'none'"
}
