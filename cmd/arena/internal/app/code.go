package app

import (
	"path/filepath"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/git"
	"github.com/arena/arena/executor/lsp"
)

// codeTools are those of Git and of the language servers.
func (a *App) codeTools() []executor.ToolExecutor {
	a.languages = lsp.NewPool(lsp.Options{Sandbox: a.Sandbox.box, ConfigFile: filepath.Join(a.settings.Home, "lsp.json")})
	return append(git.Tools(git.Options{Sandbox: a.Sandbox.box}), a.languages.Tools()...)
}
