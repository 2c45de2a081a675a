package coding

import (
	"context"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
)

// Extension adds to a session. One whose tools or commands cannot be registered is
// left out as a whole, with a diagnostic.
type Extension struct {
	Name         string // for diagnostics
	Instructions string
	Tools        []executor.ToolExecutor
	Commands     []Command
	Models       []model.Model
	Skills       []skill.Skill
	Hooks        agent.Hooks
}

// Command is run for a prompt that starts with a slash and its name.
type Command struct {
	Name        string
	Description string
	Run         func(ctx context.Context, session *Session, arguments string) (CommandResult, error)
}

// CommandResult is what a command gives.
type CommandResult struct {
	Prompt string `json:"prompt"` // if set, it is sent to the model in the command's place
	Reply  string `json:"reply"`  // else this is returned, and no turn starts
}

func (c Command) run(ctx context.Context, s *Session, arguments string) (_ CommandResult, err error) {
	defer recoverAs(&err, "the command /"+c.Name)
	return c.Run(ctx, s, arguments)
}

// recoverAs, when deferred, turns the panic of a host's function into an error.
func recoverAs(err *error, who string) {
	if value := recover(); value != nil {
		*err = arenaerr.Execution.Errorf("%s panicked: %v", who, value)
	}
}

// Source gives extensions, and with them skills, that may change. A change lands at the
// next Prompt or Reload, and never within a turn.
type Source struct {
	ID string
	// Read returns what the source has now. While the revision stays the same, so does
	// what the session has. An error keeps that too, and gives a diagnostic.
	Read func(ctx context.Context) (revision string, extensions []Extension, err error)
	// Subscribe, if set, has changed called at each change. Prompt then reads only after one.
	Subscribe func(changed func()) (unsubscribe func())
	// Close, if set, is called once, when the session closes.
	Close func() error
}
