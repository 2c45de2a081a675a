package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
)

const modelPatience = 30 * time.Second

// The states of a finding. Only the last makes the command fail.
const (
	sound   = "ok"
	warning = "warning"
	broken  = "failed"
)

type finding struct {
	Check  string `json:"check"`
	State  string `json:"state"`
	Detail string `json:"detail"`
}

// doctor prints each finding as it is made, since some take a while.
type doctor struct {
	asJSON   bool
	findings []finding
	failures int
}

func doctorCommand() *cobra.Command {
	var d doctor
	var dir, modelName string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the model, the store, the sandbox and the MCP servers",
		Long:  "Check the settings, the model, the store, the sandbox and the MCP servers.\nThe model is sent one request of a few tokens.",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if d.examine(cmd.Context(), dir, modelName); d.asJSON {
				err = terminal.WriteJSON(os.Stdout, d.findings)
			}
			if err == nil && d.failures > 0 {
				return arenaerr.Configuration.Errorf("%d of the checks failed", d.failures)
			}
			return err
		},
	}
	workspaceFlag(cmd, &dir)
	cmd.Flags().StringVar(&modelName, "model", "", "`provider/model`, in place of ARENA_MODEL")
	return withJSON(cmd, &d.asJSON)
}

func (d *doctor) find(check, state, detail string) {
	if d.findings = append(d.findings, finding{check, state, detail}); state == broken {
		d.failures++
	}
	if !d.asJSON {
		fmt.Printf("%-8s %-9s %s\n", state, check, terminal.Line(detail))
	}
}

// passed records a failure, or else the detail.
func (d *doctor) passed(check string, failure error, detail string) bool {
	if failure != nil {
		d.find(check, broken, failure.Error())
	} else {
		d.find(check, sound, detail)
	}
	return failure == nil
}

func (d *doctor) examine(ctx context.Context, dir, modelName string) {
	folder, folderErr := workspace.New(dir, workspace.Options{})
	settings, err := config.Load(dir)
	if err = cmp.Or(folderErr, err); err != nil {
		d.find("settings", broken, err.Error())
		return
	}
	d.find("settings", sound, "the home is "+settings.Home)
	for _, notice := range settings.Notices {
		d.find("settings", warning, notice)
	}
	d.examineModel(ctx, settings, modelName)
	if !d.examineStore(ctx, settings) {
		return
	}
	a, err := app.Open(ctx, settings, app.Options{Guest: true})
	if !d.passed("policy", err, "the rules load") {
		return
	}
	d.examineSandbox(a, folder)
	d.examineTools(ctx, a, folder)
	if err := cmp.Or(d.examineSkills(ctx, a, folder), a.Close()); err != nil {
		d.find("store", broken, err.Error())
	}
}

func (d *doctor) examineModel(ctx context.Context, settings *config.Settings, name string) {
	chosen, err := model.FromEnv(name, settings.Getenv)
	switch {
	case err != nil:
		d.find("model", broken, settings.Locate(err).Error())
	case model.Scripted(chosen):
		d.find("model", warning, chosen.Name()+" is a scripted demo, not a real model")
	default:
		began := time.Now()
		err := ping(ctx, chosen)
		d.passed("model", err, fmt.Sprintf("%s answered in %v", chosen.Name(), time.Since(began).Round(time.Millisecond)))
	}
}

// ping hangs up at the first piece of a reply, and does not wait for a retry.
func ping(ctx context.Context, m model.Model) error {
	ctx, cancel := context.WithTimeout(ctx, modelPatience)
	defer cancel()
	answered := errors.New("the model answered")
	request := model.Request{Messages: []model.Message{{Role: model.User, Content: "Reply with OK."}}, Thinking: model.ThinkingOff}
	_, err := m.Stream(ctx, request, func(delta model.Delta) error {
		if delta.Kind == model.Restart {
			return fmt.Errorf("%s did not answer: %s", m.Name(), delta.Text)
		}
		return answered
	})
	switch {
	case errors.Is(err, answered):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer within %v", m.Name(), modelPatience)
	}
	return err
}

func (d *doctor) examineStore(ctx context.Context, settings *config.Settings) bool {
	place := "SQLite at " + settings.StorePath()
	if url, _ := settings.DatabaseURL(); url != "" { // opening reports a bad one
		place = "PostgreSQL, schema " + settings.DatabaseSchema()
	}
	db, err := app.OpenStore(ctx, settings)
	if err == nil {
		err = cmp.Or(store.Probe(ctx, db), db.Close())
	}
	return d.passed("store", err, place)
}

func (d *doctor) examineSandbox(a *app.App, folder *workspace.Workspace) {
	if absent := a.Sandbox.Check(folder); absent != nil {
		d.find("sandbox", warning, absent.Error()+"; each command needs approval")
	} else if d.passed("sandbox", a.Sandbox.Try(), "commands are confined to "+folder.Dir()) {
		for _, gap := range a.Sandbox.Gaps() {
			d.find("sandbox", warning, gap)
		}
	}
}

func (d *doctor) examineTools(ctx context.Context, a *app.App, folder *workspace.Workspace) {
	err := a.LoadTools(ctx, folder, true)
	if !d.passed("tools", err, fmt.Sprintf("%d are loaded", len(a.Host.Tools().List()))) {
		return
	}
	for _, server := range a.Toolbox.Servers() {
		switch server.State {
		case mcp.Connected:
			d.find("mcp", sound, fmt.Sprintf("%s is connected (tools: %d)", server.Name, len(server.Tools)))
		case mcp.Disabled:
			d.find("mcp", sound, server.Name+" is disabled")
		default:
			lines := strings.Split(strings.TrimSpace(server.Stderr), "\n")
			d.find("mcp", broken, strings.TrimSpace(server.Name+" is not connected. "+lines[len(lines)-1]))
		}
	}
	for _, problem := range a.Toolbox.Problems() {
		d.find("tools", broken, problem)
	}
}

// examineSkills loads them for a session of its own, and so also proves that the store takes a write.
func (d *doctor) examineSkills(ctx context.Context, a *app.App, folder *workspace.Workspace) error {
	session, err := a.Host.Create(ctx, agent.SessionOptions{Hidden: true, Setup: agent.Setup{Workspace: folder.Dir()}})
	if err != nil {
		return err
	}
	resources := a.Kit.Load(ctx, session, nil)
	d.find("skills", sound, fmt.Sprintf("%d are loaded", len(resources.Skills.All())))
	for _, diagnostic := range resources.Diagnostics {
		d.find("skills", warning, fmt.Sprint(diagnostic))
	}
	return session.Delete(context.WithoutCancel(ctx))
}
