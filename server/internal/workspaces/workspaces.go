// Package workspaces is the registry of the real folders that a server's clients
// may name: those that it was started with, and those added later.
//
// To be registered is not to be trusted. A folder is trusted if the user has granted
// that, or if the server was started with it and the user has not revoked it. Clients
// may read any registered folder, but work and write only in a trusted one.
//
// Nothing is cached, so a change by any process that shares the store holds at once.
package workspaces

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/store"
)

// Workspace is a registered folder, as it was when it was looked up.
type Workspace struct {
	ID        string `json:"id"`  // the same for a Dir everywhere and always
	Dir       string `json:"cwd"` // absolute and free of links
	Name      string `json:"displayName,omitempty"`
	Primary   bool   `json:"primary"` // used by a request that names none
	Trusted   bool   `json:"trusted"`
	Removable bool   `json:"removable"` // false for one that the server was started with
}

// CheckTrust returns Denied, with the remedy, for a workspace that is not trusted.
func (w Workspace) CheckTrust() error {
	if w.Trusted {
		return nil
	}
	return arenaerr.Denied.Errorf("the workspace %s is not trusted: grant that in the console, or with arena trust grant", w.Dir)
}

// Registry is one server's workspaces. It is safe for concurrent use.
type Registry struct {
	settings store.Settings
	pins     *trust.Pins
	given    []string

	changing sync.Mutex // held across a change, which looks at both memory and the store

	mu        sync.Mutex
	temporary []folder
}

// New returns the registry of a server that starts with some folders, which must
// exist. The first is the primary until another is chosen.
func New(settings store.Settings, first string, more ...string) (*Registry, error) {
	r := &Registry{settings: settings, pins: trust.New(settings)}
	for _, dir := range append([]string{first}, more...) {
		w, err := workspace.New(dir, workspace.Options{})
		if err != nil {
			return nil, err
		}
		if !slices.Contains(r.given, w.Dir()) {
			r.given = append(r.given, w.Dir())
		}
	}
	return r, nil
}

// List returns all workspaces, those given to New first. Exactly one is the primary.
func (r *Registry) List(ctx context.Context) ([]Workspace, error) {
	kept, err := r.load(ctx)
	if err != nil {
		return nil, err
	}
	verdicts, err := r.pins.Folders(ctx)
	if err != nil {
		return nil, err
	}
	var all []Workspace
	for _, f := range r.folders(kept) {
		given := slices.Contains(r.given, f.Dir)
		trusted, judged := verdicts[f.Dir]
		all = append(all, Workspace{ID: idOf(f.Dir), Dir: f.Dir, Name: f.Name, Trusted: trusted || given && !judged, Removable: !given})
	}
	chosen := slices.IndexFunc(all, func(w Workspace) bool { return w.Dir == kept.Primary[r.given[0]] })
	all[max(chosen, 0)].Primary = true
	return all, nil
}

// Primary returns the workspace of requests that name none.
func (r *Registry) Primary(ctx context.Context) (Workspace, error) {
	all, err := r.List(ctx)
	if err != nil {
		return Workspace{}, err
	}
	return all[slices.IndexFunc(all, func(w Workspace) bool { return w.Primary })], nil
}

// Find returns the workspace with an id, or at an absolute path, which may lead
// through links. Anything else, an empty name too, is NotFound: never the primary.
func (r *Registry) Find(ctx context.Context, idOrPath string) (Workspace, error) {
	all, err := r.List(ctx)
	if err != nil {
		return Workspace{}, err
	}
	id := idOrPath
	if filepath.IsAbs(idOrPath) {
		id = idOf(filepath.Clean(idOrPath)) // which still finds a folder that has gone
		if w, err := workspace.New(idOrPath, workspace.Options{}); err == nil {
			id = idOf(w.Dir())
		}
	}
	if i := slices.IndexFunc(all, func(w Workspace) bool { return w.ID == id }); i >= 0 {
		return all[i], nil
	}
	return Workspace{}, arenaerr.NotFound.Errorf("%.300q is not a registered workspace: add it, or start the server with --workspace", idOrPath)
}

func idOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:8])
}
