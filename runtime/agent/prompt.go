package agent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// Limits on one message.
const (
	maxIDBytes         = 256
	maxPromptBytes     = 8 << 20
	maxAttachments     = 10
	maxAttachmentBytes = 50 << 20
	maxTitleRunes      = 80
)

var errTurnRunning = arenaerr.Busy.Errorf("a turn is already running")

// Prompt is a user's message.
type Prompt struct {
	// ID becomes the turn's id. A message whose id the session has seen is
	// acknowledged and not run again. Empty gets a UUID.
	ID          string
	Text        string
	Attachments []string // paths of files in the workspace's uploads folder
}

// Receipt acknowledges a message: it is stored, and its turn will have an end.
type Receipt struct {
	Turn        string
	Start       int64 // the turn's first entry
	Attachments []workspace.Attachment
}

// Submit starts a turn, which goes on whatever becomes of ctx. While another
// turn is running or waiting, it fails with Busy.
func (s *Session) Submit(ctx context.Context, prompt Prompt) (Receipt, error) {
	prompt.ID, prompt.Text = cmp.Or(prompt.ID, uuid.NewString()), tidy(prompt.Text)
	receipt := Receipt{Turn: prompt.ID}
	// admit returns nil, with receipt.Start set, for a message that is known.
	admit := func(st *state) (err error) {
		if receipt.Start = st.turnStarts[prompt.ID]; receipt.Start == 0 && st.turn != nil {
			return errTurnRunning
		}
		if receipt.Attachments, err = s.check(prompt); receipt.Start > 0 {
			return nil
		}
		return err
	}
	start := func(l *live) error {
		if err := admit(l.state); err != nil || receipt.Start > 0 {
			return err
		}
		err := l.startTurnLocked(ctx, s, prompt, receipt.Attachments)
		receipt.Start = l.state.turnStarts[prompt.ID]
		return err
	}
	err := patiently(ctx, func() error {
		err := s.own(ctx, start)
		if !errors.Is(err, errOwnedElsewhere) {
			return err
		}
		// The other process may have started a turn, even this one.
		var refusal error
		unread := s.view(ctx, func(st *state) { refusal = admit(st) })
		if refusal = cmp.Or(unread, refusal); refusal != nil || receipt.Start > 0 {
			return refusal
		}
		return err
	})
	return receipt, err
}

// Run submits a prompt, waits for its turn to end, and returns the model's last
// words. A turn that does not succeed is an error. If ctx ends, so does the turn.
func (s *Session) Run(ctx context.Context, prompt Prompt) (text string, err error) {
	receipt, err := s.Submit(ctx, prompt)
	if err != nil {
		return "", err
	}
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

// check holds a prompt to the limits, and returns its attachments.
func (s *Session) check(prompt Prompt) (attachments []workspace.Attachment, err error) {
	switch {
	case len(prompt.ID) > maxIDBytes || !utf8.ValidString(prompt.ID) || strings.ContainsFunc(prompt.ID, unicode.IsControl):
		return nil, arenaerr.Validation.Errorf("a message id is at most %d bytes of UTF-8, without control characters", maxIDBytes)
	case len(prompt.Text) > maxPromptBytes:
		return nil, arenaerr.Limit.Errorf("a message holds at most %d MB of text: attach it as a file", maxPromptBytes>>20)
	case len(prompt.Attachments) > maxAttachments:
		return nil, arenaerr.Limit.Errorf("a message has at most %d attachments", maxAttachments)
	case len(prompt.Attachments) == 0 && prompt.Text == "":
		return nil, arenaerr.Validation.Errorf("message must contain text or at least one attachment")
	case len(prompt.Attachments) == 0:
		return nil, nil
	}
	ws, err := s.Workspace()
	if err != nil {
		return nil, err
	}
	var total int64
	for _, cited := range prompt.Attachments {
		attachment, err := ws.Attachment(cited)
		if err != nil {
			return nil, err
		}
		attachments, total = append(attachments, attachment), total+attachment.Size
	}
	if total > maxAttachmentBytes {
		return nil, arenaerr.Limit.Errorf("a message's attachments are at most %d MB together", maxAttachmentBytes>>20)
	}
	return attachments, nil
}

func (l *live) startTurnLocked(ctx context.Context, s *Session, prompt Prompt, attachments []workspace.Attachment) error {
	if err := l.equipLocked(s); err != nil {
		return err
	}
	message, err := l.userMessageLocked(ctx, prompt.Text, attachments)
	if err != nil {
		return err
	}
	var bodies []entry.Body
	if len(l.state.history) == 0 {
		bodies = append(bodies, entry.MessageAdded{Message: s.systemMessage()})
	}
	if len(l.state.turnStarts) == 0 {
		if l.owner.title = titleOf(prompt.Text); prompt.Text == "" {
			l.owner.title = titleOf(attachments[0].Name)
		}
	}
	if err := l.appendLocked(prompt.ID, append(bodies, entry.TurnStarted{Prompt: prompt.Text, Message: message, Attachments: attachments})...); err != nil {
		return err
	}
	l.driveLocked()
	return nil
}

func (l *live) userMessageLocked(ctx context.Context, text string, attachments []workspace.Attachment) (model.Message, error) {
	message := model.Message{Role: model.User}
	if !l.state.stopped && len(attachments) == 0 {
		message.Content = text
		return message, nil
	}
	if l.state.stopped {
		message.Parts = append(message.Parts, model.Part{Text: block(stoppedNotice)})
	}
	names := make([]string, len(attachments))
	for i, attachment := range attachments {
		names[i] = attachment.Name
		image, err := l.owner.storeIfImage(ctx, attachment.Path)
		if err != nil {
			return message, err
		} else if image != "" {
			message.Parts = append(message.Parts, model.Part{Image: image})
		}
	}
	if text != "" {
		message.Parts = append(message.Parts, model.Part{Text: text})
	}
	if len(names) > 0 {
		list := "The user attached these files, which are in " + path.Join(l.owner.workspace.Home(), "uploads") + "/\n" + strings.Join(names, ",\n")
		message.Parts = append(message.Parts, model.Part{Text: "\n\n" + block(list)})
	}
	return message, nil
}

// storeIfImage returns the reference to a file that is an image, and else "".
func (o *owner) storeIfImage(ctx context.Context, name string) (string, error) {
	file, err := o.workspace.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	head := make([]byte, 32)
	n, _ := file.ReadAt(head, 0) // a shorter file is judged by what it has
	mediaType := workspace.ImageType(head[:n])
	if mediaType == "" {
		return "", nil
	}
	data, err := io.ReadAll(io.LimitReader(file, workspace.MaxUploadBytes))
	if err != nil {
		return "", arenaerr.Storage.Errorf("reading %s: %w", name, err)
	}
	return o.session.storeImage(ctx, mediaType, data)
}

// tidy returns a person's words as the log will give them back.
func tidy(text string) string { return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")) }

// titleOf returns the start of text, on one line.
func titleOf(text string) string {
	title := []rune(strings.Join(strings.Fields(strings.ToValidUTF8(text[:min(len(text), 8*maxTitleRunes)], "")), " "))
	if len(title) > maxTitleRunes {
		title = append(title[:maxTitleRunes-1], '…')
	}
	return string(title)
}
