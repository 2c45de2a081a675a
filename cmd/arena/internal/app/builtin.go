package app

import (
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/dashscope"
	"github.com/arena/arena/executor/fetch"
)

// builtinTools returns the tools for the workspace and for the web, as the settings have them.
func (a *App) builtinTools(options builtin.Options) ([]executor.ToolExecutor, error) {
	paid, err := dashscope.Tools(dashscope.Options{Getenv: a.settings.Getenv})
	if err != nil {
		return nil, a.settings.Locate(err)
	}
	options.Sandbox, options.LibreOffice = a.Sandbox.box, a.settings.UserGetenv("ARENA_SOFFICE_PATH")
	own, err := a.workspaceTools(options)
	return append(append(own, fetch.Tool(fetch.Options{})), paid...), err
}
