package kit

import (
	"context"
	"fmt"

	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/runtime/agent"
)

// announceTask tells a session that one of its tasks has ended by itself.
func (k *Kit) announceTask(task command.Info) {
	if task.Kind != command.Task || task.Removed || task.Status == command.Running || task.Status == command.Stopped {
		return
	}
	text := fmt.Sprintf("The background task %s has ended: %s", task.ID, task.Status)
	if task.ExitCode != nil {
		text += fmt.Sprintf(", with exit code %d", *task.ExitCode)
	}
	k.background(&k.work, func(ctx context.Context) {
		s, err := k.host.Open(ctx, task.Owner)
		if err == nil {
			_, err = notify(ctx, s, fmt.Sprintf("task-%s-%d", task.ID, task.Started.UnixNano()), text+". task_output has what it printed.")
		}
		k.report("announcing the end of a task", task.Owner, err)
	})
}

// notify sends a notice, and reports whether it did. It starts no turn that nobody
// would read, that this process would not stay for, or that would be the session's first.
func notify(ctx context.Context, s *agent.Session, id, text string) (bool, error) {
	now, err := s.Snapshot(ctx)
	mayWake := now.LastTurnEnd > 0 && !s.Setup().Unattended && s.Setup().Parent == "" && s.Tended()
	if err != nil || now.Turn == nil && !mayWake {
		return false, err
	}
	_, err = s.Notify(ctx, id, text)
	return err == nil, err
}
