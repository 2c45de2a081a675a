package app

import (
	"os"
	"path/filepath"

	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/server"
)

func (a *App) newGateway() (*server.Gateway, error) {
	folders := []string{filepath.Join(a.settings.Home, "skills")}
	if user, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(user, ".agents", "skills"))
	}
	gateway, err := server.NewGateway(server.GatewayOptions{
		Store: a.store, Getenv: a.settings.UserGetenv, Sandbox: a.Sandbox.box, Logger: a.Logger,
		Home: a.settings.Home, SkillFolders: folders,
		SkillLibrary: skill.NewLibrary(filepath.Join(filepath.Dir(a.settings.StorePath()), "skills"), a.store),
		Upstream:     func() []*mcp.Client { return a.Toolbox.Clients() }, // the tools are loaded before a client is served
	})
	if err != nil {
		return nil, a.settings.Locate(err)
	}
	return gateway, nil
}
