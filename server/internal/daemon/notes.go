package daemon

import (
	"context"
	"strings"

	"github.com/google/uuid"
)

// The topics of what clients did that the log would not otherwise show.
const (
	closed       = "daemon.closed"
	cancelling   = "daemon.cancelling"
	voting       = "daemon.voting"
	votedLate    = "daemon.voted-late"
	switched     = "daemon.switched"
	switchFailed = "daemon.switch-failed"
)

// note is the data of every topic.
type note struct {
	Client  string  `json:"client,omitempty"`
	Turn    string  `json:"turn,omitempty"`
	Request string  `json:"request,omitempty"`
	Outcome outcome `json:"outcome,omitzero"`
	Model   string  `json:"model,omitempty"`
	Failure string  `json:"failure,omitempty"`
}

func (s *session) note(ctx context.Context, topic string, n note) error {
	n.Client = s.client
	return s.Note(ctx, topic, n)
}

// newTurn returns the id of a prompt, and of its turn. The latter names the client
// too, so that each of its entries says who caused it.
func (s *session) newTurn() (prompt, turn string) {
	if prompt = uuid.NewString(); s.client == "" {
		return prompt, prompt
	}
	return prompt, prompt + "." + s.client
}

func splitTurn(turn string) (prompt, client string) {
	if i := strings.Index(turn, "."+clientPrefix); i >= 0 {
		return turn[:i], turn[i+1:]
	}
	return turn, ""
}
