package agent

import (
	"context"

	"github.com/arena/arena/executor/workspace"
)

type (
	journalKey struct{}
	turnKey    struct{}
)

// SessionID returns the id of the session that a tool or a widget runtime is
// called for, or "".
func SessionID(ctx context.Context) string {
	if j, ok := ctx.Value(journalKey{}).(journal); ok {
		return j.id
	}
	return ""
}

// contextLocked returns the context for work on behalf of a turn, or of none.
func (l *live) contextLocked(turn string) context.Context {
	o := l.owner
	ctx := context.WithValue(context.WithValue(o.ctx, journalKey{}, journal{l, o}), turnKey{}, turn)
	if o.workspace != nil {
		ctx = workspace.NewContext(ctx, o.workspace)
	}
	return ctx
}

func turnOf(ctx context.Context) string {
	turn, _ := ctx.Value(turnKey{}).(string)
	return turn
}
