package gateway

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/server/internal/settings"
)

// folderOf returns the workspace that a request names, or else the primary one.
func (f *Face) folderOf(ctx context.Context, request sdk.Request) (string, error) {
	chosen := ""
	if extra := request.GetExtra(); extra != nil {
		chosen = extra.Header.Get(workspaceHeader)
	}
	if chosen == "" {
		primary, err := f.folders.Primary(ctx)
		if err != nil {
			return "", err
		}
		return primary.Dir, primary.CheckTrust()
	}
	found, err := f.folders.Find(ctx, chosen)
	if err != nil {
		return "", err
	}
	return found.Dir, found.CheckTrust()
}

// mayLeave are the tools that reach outside the workspace when that is allowed.
// Those that walk a tree do not, since the policy would see only where they start.
var mayLeave = []string{"read_file", "write_file", "edit_file", "list_files"}

// placeOf returns the folder that a call works in. A file outside the workspace is
// reached from the top of its file system, under the same policy, and its path is
// then made absolute.
func (f *Face) placeOf(ctx context.Context, dir, tool string, args *arguments) (string, error) {
	if !slices.Contains(mayLeave, tool) {
		return dir, nil
	}
	w, err := workspace.New(dir, workspace.Options{})
	if err != nil {
		return "", err
	}
	path := args.text("path")
	if _, err := w.Resolve(path); !errors.Is(err, arenaerr.Denied) {
		return dir, nil
	}
	values, err := f.Settings.Read(ctx)
	if err != nil || values.On(settings.RestrictToWorkspace) {
		return dir, err
	}
	if !filepath.IsAbs(path) { // not cleaned: .. after a link is not where it seems
		path = dir + string(filepath.Separator) + strings.TrimPrefix(path, "~/")
	}
	return filepath.VolumeName(path) + string(filepath.Separator), args.set("path", path)
}
