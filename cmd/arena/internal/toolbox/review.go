package toolbox

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/executor/trust"
)

// Awaiting returns what awaits the user's trust here: the workspace's files as they
// are now, and what the servers in use have changed. Nothing of another workspace
// is among it. It runs no script and starts no server.
func Awaiting(ctx context.Context, places Places, pins *trust.Pins, getenv func(string) string) ([]trust.Change, error) {
	scripts, err := offerScripts(ctx, places, pins)
	if err != nil {
		return nil, err
	}
	config := Options{Places: places, Pins: pins, Getenv: getenv}.loadServers(ctx)
	pending, err := pins.Pending(ctx)
	return slices.DeleteFunc(pending, func(change trust.Change) bool {
		return !slices.Contains(scripts, change.Key) &&
			!slices.ContainsFunc(config.Diagnostics, func(d mcp.Diagnostic) bool { return change.Key == d.File }) &&
			!slices.ContainsFunc(config.Servers, func(s mcp.Server) bool { return strings.HasSuffix(change.Key, " in "+s.File) })
	}), err
}

// offerScripts shows the pins each of the workspace's scripts, and returns their keys.
func offerScripts(ctx context.Context, places Places, pins *trust.Pins) (keys []string, err error) {
	err = readScripts(ctx, places, func(path string, sources []byte) error {
		keys = append(keys, path)
		_, err := pins.Check(ctx, path, sources)
		return err
	})
	return keys, err
}

// TrustScript pins one of the workspace's scripts as it is now.
func TrustScript(ctx context.Context, places Places, pins *trust.Pins, path string) error {
	return readScripts(ctx, places, func(found string, sources []byte) error {
		if found != path {
			return nil
		}
		return pins.Pin(ctx, path, sources)
	})
}

// readScripts visits the workspace's scripts, each with all that it imports.
func readScripts(ctx context.Context, places Places, visit func(path string, sources []byte) error) error {
	dir := places.WorkspaceTools()
	if dir == places.HomeTools() || !exists(dir) {
		return nil
	}
	pool, err := script.NewPool(script.Options{})
	if err != nil {
		return err
	}
	defer pool.Close()
	var failure error
	folder, err := script.Watch(ctx, pool, script.FolderOptions{Dir: dir, Tools: new(executor.Mux), Trusted: func(name string, sources []byte) bool {
		failure = errors.Join(failure, visit(filepath.Join(dir, name), sources))
		return false
	}})
	if err != nil {
		return err
	}
	err = folder.Close()
	return errors.Join(failure, err)
}
