package toolbox

import (
	"os"
	"path/filepath"
)

// Places are where tools come from. What is in Home is the user's own; what is in
// Workspace is used only once the user has trusted it.
type Places struct {
	Home      string
	Workspace string // with its links followed, since pins are kept by path
}

// HomeTools returns the folder of the user's own scripts.
func (p Places) HomeTools() string { return filepath.Join(p.home(), "tools") }

// WorkspaceTools returns the folder of the project's scripts. In the user's home
// folder, that is the same as HomeTools.
func (p Places) WorkspaceTools() string { return filepath.Join(p.Workspace, ".arena", "tools") }

// WorkspaceSources returns the project's folder of scripts and its lists of MCP servers,
// as far as they exist and are not the user's own.
func (p Places) WorkspaceSources() (paths []string) {
	for _, name := range []string{".arena/tools", ".arena/mcp.json", ".mcp.json", "mcp.json"} {
		if path := filepath.Join(p.Workspace, name); filepath.Dir(path) != p.home() && exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// home is spelled as Workspace is, so that a file in both is seen to be one.
func (p Places) home() string {
	if dir, err := filepath.EvalSymlinks(p.Home); err == nil {
		return dir
	}
	return p.Home
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
