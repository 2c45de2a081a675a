package workbench

import (
	"encoding/json"
	"errors"
	"net/http"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
)

const playgroundAttribute = "playground"

// playground is one user's session without a conversation.
type playground struct {
	mu sync.Mutex // held while it is made, so that tabs that open together share one
	id string
}

// IsPlayground reports whether a session is one that takes no messages.
func IsPlayground(session *agent.Session) bool {
	return session.Info().Attributes[playgroundAttribute] != nil
}

func (b *Bench) openPlayground(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	session, err := b.playgroundOf(r, caller)
	if err != nil {
		return err
	}
	return b.Guard.Open(w, r, session)
}

func (b *Bench) playgroundOf(r *http.Request, caller auth.Caller) (*agent.Session, error) {
	stored, _ := b.playgrounds.LoadOrStore(caller.User, new(playground))
	p := stored.(*playground)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.id != "" {
		if session, err := b.Host.Open(r.Context(), p.id); !errors.Is(err, arenaerr.NotFound) {
			return session, err
		}
	}
	if err := b.Guard.SpendCreation(r, caller); err != nil {
		return nil, err
	}
	options := b.Template
	options.User, options.Hidden = caller.User, true
	options.Attributes = map[string]json.RawMessage{playgroundAttribute: json.RawMessage("true")}
	session, err := b.Host.Create(r.Context(), options)
	if err == nil {
		p.id = session.ID()
	}
	return session, err
}
