package app

import (
	"context"
	"os"
	"path/filepath"

	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server"
)

type equip = func(context.Context, *agent.Session) (agent.Equipment, error)

// withGateway leaves the sessions of MCP clients to the gateway, if there is one.
func (a *App) withGateway(others equip) equip {
	if a.Gateway == nil {
		return others
	}
	return a.Gateway.Equip(others)
}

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
