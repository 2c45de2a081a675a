package agent

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

var (
	errTurnRunning    = arenaerr.Busy.Errorf("a turn is already running")
	errCompacting     = arenaerr.Busy.Errorf("the conversation is being compacted")
	errNotInterrupted = arenaerr.Conflict.Errorf("there is no interrupted turn to continue")
)

// Prompt is a user's message.
type Prompt struct {
	// ID becomes the id of the turn that it starts. A message whose id the session
	// has seen is acknowledged and not taken again. Empty gets a UUID.
	ID          string
	Text        string
	Attachments []string // paths of files in the workspace's uploads folder
	Images      []Image
	// Context is what the user's application reports beside the message, such as the
	// page that is open. The model gets it marked as data, and no transcript shows it.
	Context string
	// ClientTools are offered in the turn that it starts. A call of one waits for
	// [Session.Supply]. A name that the session has already is a Conflict.
	ClientTools []registry.Descriptor
}

// Receipt acknowledges a message: it is stored, and a turn that it starts will have an end.
type Receipt struct {
	Turn string // the message's id
	// Start is the first entry of its turn, or if it had to wait, its Queued entry.
	Start       int64
	Attachments []workspace.Attachment
}

// Interruption says how far a turn got that did not succeed.
type Interruption string

// The kinds of Interruption.
const (
	NotInterrupted    Interruption = ""
	InterruptedPrompt Interruption = "prompt" // the model had called no tool
	InterruptedWork   Interruption = "work"
)

func (t *openTurn) interruption() Interruption {
	if t.calledTools {
		return InterruptedWork
	}
	return InterruptedPrompt
}

// Submit starts a turn, which goes on whatever becomes of ctx. While another
// turn is running or waiting, it fails with Busy.
func (s *Session) Submit(ctx context.Context, prompt Prompt) (Receipt, error) {
	return s.accept(ctx, prompt, admission{Now: true})
}

// Continue starts a turn that takes up the latest one, with its client tools and
// no message from the user. If that one succeeded, it is a Conflict. The id is as a Prompt's.
func (s *Session) Continue(ctx context.Context, id string) (Receipt, error) {
	return s.accept(ctx, Prompt{ID: id, Text: continueNotice}, admission{Input: entry.Input{Purpose: entry.Continuation}, Now: true})
}

// Run submits a prompt, waits for its turn to end, and returns the model's last
// words. A turn that does not succeed is an error. If ctx ends, so does the turn.
func (s *Session) Run(ctx context.Context, prompt Prompt) (text string, err error) {
	receipt, err := s.Submit(ctx, prompt)
	if err != nil {
		return "", err
	}
	return s.Await(ctx, receipt)
}

// Await is the second half of Run, for the receipt of Submit or Continue.
func (s *Session) Await(ctx context.Context, receipt Receipt) (text string, err error) {
	for entries, err := range s.Follow(ctx, receipt.Start) {
		if ctx.Err() != nil {
			_, err = s.cancel(context.WithoutCancel(ctx), receipt.Turn)
			return text, cmp.Or[error](err, arenaerr.From(ctx.Err(), arenaerr.Cancelled))
		} else if err != nil {
			return text, err
		}
		for _, e := range entries {
			switch body := e.Body.(type) {
			case entry.StepEnded:
				text = body.Message.Content
			case entry.TurnEnded:
				if body.Error != nil {
					return text, body.Error
				}
				return text, nil
			}
		}
	}
	return text, nil // Follow ends only with an error
}

// admission is a message for the session's owner to take.
type admission struct {
	entry.Input
	Now bool `json:"now,omitempty"` // it starts a turn, or is refused
}

// accept completes an admission from a prompt, and has the owner take it.
func (s *Session) accept(ctx context.Context, prompt Prompt, a admission) (receipt Receipt, err error) {
	prompt.ID, prompt.Text = cmp.Or(prompt.ID, uuid.NewString()), tidy(prompt.Text)
	receipt.Turn, a.ID, a.Text = prompt.ID, prompt.ID, prompt.Text
	var flaw error
	receipt.Attachments, flaw = s.check(prompt)
	// A message that is known, or will be refused, reaches no hook and stores no image.
	if flaw != nil || s.host.options.Equip != nil || len(prompt.Attachments)+len(prompt.Images) > 0 {
		var refusal error
		screen := func(st *state) { receipt.Start, refusal = s.screen(st, a) }
		unread := s.view(ctx, screen)
		if refusal != nil { // perhaps for the turn of a dead process, which a new owner closes
			_ = s.own(ctx, func(l *live) error { screen(l.state); return nil }) // else the refusal stands
		}
		if err = cmp.Or(unread, refusal); err != nil || receipt.Start > 0 || flaw != nil {
			if receipt.Start == 0 {
				err = cmp.Or(err, flaw)
			}
			return receipt, err
		}
	}
	if a.Attachments = receipt.Attachments; !spoken(a.Purpose) {
		a.Message = model.Message{Role: model.User, Parts: []model.Part{{Text: block(a.Text)}}}
	} else if err := s.fill(ctx, &a.Input, prompt); err != nil {
		return receipt, err
	}
	receipt.Start, err = s.command(ctx, command{Admit: &a})
	return receipt, err
}

// spoken reports whether messages of a purpose come from a user.
func spoken(purpose entry.Purpose) bool {
	return purpose != entry.Notice && purpose != entry.Continuation
}

// fill gives an input what the model gets of a user's prompt.
func (s *Session) fill(ctx context.Context, input *entry.Input, prompt Prompt) error {
	equipment, err := s.equipment(ctx)
	if err != nil {
		return err
	}
	if len(equipment.Hooks) > 0 {
		if prompt, err = equipment.editInput(ctx, prompt); err != nil {
			return err
		}
		prompt.ID, prompt.Text = input.ID, tidy(prompt.Text)
		if input.Attachments, err = s.check(prompt); err != nil {
			return err
		}
	}
	if input.ClientTools, err = s.checkClientTools(prompt.ClientTools, equipment); err != nil {
		return err
	}
	input.Message, err = s.compose(ctx, prompt, input.Attachments)
	return err
}

// screen returns the entry that accepted a known message, or why a new one is refused.
func (s *Session) screen(st *state, a admission) (known int64, refusal error) {
	switch known = cmp.Or(st.accepted[a.ID], st.turnStarts[a.ID]); {
	case known > 0 || !a.Now:
		return known, nil
	case st.turn == nil && st.busy():
		return 0, errCompacting
	case st.turn != nil || st.nextTurn() != nil && s.Tended():
		return 0, errTurnRunning
	case a.Purpose == entry.Continuation && st.unfinished == NotInterrupted:
		return 0, errNotInterrupted
	}
	return 0, nil
}

// admitLocked starts a message's turn or queues it, and returns the entry that did.
func (l *live) admitLocked(s *Session, a admission, mayStart bool) (seq int64, err error) {
	st := l.state
	if seq, err = s.screen(st, a); seq > 0 || err != nil {
		return seq, err
	}
	if !a.Now && (!mayStart || st.busy() || st.nextTurn() != nil) {
		err = l.enqueueLocked(a.Input)
		return st.accepted[a.ID], err
	}
	if err := l.equipLocked(s); err != nil {
		return 0, err
	}
	err = l.startTurnLocked(s, a.Input)
	return st.turnStarts[a.ID], err
}

func (l *live) startTurnLocked(s *Session, input entry.Input) error {
	st := l.state
	started := entry.TurnStarted{Message: input.Message, Attachments: input.Attachments, Purpose: input.Purpose, ClientTools: input.ClientTools}
	if input.Purpose == entry.Continuation {
		started.ClientTools = st.clientTools
	}
	if spoken(input.Purpose) {
		if started.Prompt = input.Text; st.stopped {
			started.Message = withStoppedNotice(input.Message)
		}
		if len(st.turnStarts) == 0 {
			if l.owner.title = titleOf(input.Text); input.Text == "" && len(input.Attachments) > 0 {
				l.owner.title = titleOf(input.Attachments[0].Name)
			}
		}
	}
	var bodies []entry.Body
	if len(st.history) == 0 {
		bodies = append(bodies, entry.MessageAdded{Message: s.systemMessage()})
	}
	if err := l.appendLocked(input.ID, append(bodies, started)...); err != nil {
		return err
	}
	if err := l.equipLocked(s); err != nil {
		return l.endTurnLocked(arenaerr.From(err, arenaerr.Configuration))
	}
	l.driveLocked(nil)
	return nil
}

func withStoppedNotice(message model.Message) model.Message {
	parts := message.Parts
	if len(parts) == 0 {
		parts = []model.Part{{Text: message.Content}}
	}
	return model.Message{Role: model.User, Parts: slices.Concat([]model.Part{{Text: block(stoppedNotice)}}, parts)}
}
