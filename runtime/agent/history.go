package agent

import (
	"context"
	"iter"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/internal/sessionlog"
	"github.com/arena/arena/runtime/model"
)

const (
	// maxRequestImageBytes bounds the images of one request. Older ones are left out.
	maxRequestImageBytes = 80 << 20
	messageOverhead      = 256
)

// remembered is a message of the history, or where to read a large one.
type remembered struct {
	seq     int64
	message *model.Message // nil if it is large
	role    model.Role
	tokens  int // estimated, of the history up to and with it
}

// messageOf returns the message that an entry adds to the history.
func messageOf(body entry.Body) (model.Message, bool) {
	switch body := body.(type) {
	case entry.MessageAdded:
		return body.Message, true
	case entry.TurnStarted:
		return body.Message, true
	case entry.Delivered:
		return body.Message, true
	case entry.ContextDelivered:
		return contextMessage(body.Contexts), true
	case entry.StepEnded:
		return body.Message, !body.Partial || body.Message.Content != "" || body.Message.Reasoning != ""
	case entry.CallEnded:
		if body.Origin == byModel {
			return model.Message{Role: model.Tool, ToolCallID: body.CallID, Content: string(body.Output())}, true
		}
	}
	return model.Message{}, false
}

func messageBytes(message model.Message) int {
	size := len(message.Content) + len(message.Reasoning) + len(message.ReasoningDetails) + len(message.Usage)
	for _, part := range message.Parts {
		size += len(part.Text) + len(part.Image)
	}
	for _, call := range message.ToolCalls {
		size += len(call.Arguments) + len(call.Extra)
	}
	return size
}

func (s *state) remember(seq int64, message model.Message) {
	size := messageBytes(message)
	item := remembered{seq: seq, role: message.Role, tokens: s.tokensFrom(0) + estimate(message)}
	if s.size += messageOverhead; size < sessionlog.LargeBytes {
		item.message, s.size = &message, s.size+size
	}
	s.history = append(s.history, item)
}

// recall returns a message whose images are still references.
func (s *Session) recall(ctx context.Context, item remembered) (model.Message, error) {
	if item.message != nil {
		return *item.message, nil
	}
	e, err := s.entryAt(ctx, item.seq)
	message, _ := messageOf(e.Body)
	return message, err
}

func (s *Session) entryAt(ctx context.Context, seq int64) (entry.Entry, error) {
	for e, err := range s.Entries(ctx, seq-1, 1) {
		return e, err
	}
	return entry.Entry{}, arenaerr.Corrupt.Errorf("entry %d of session %s is missing", seq, s.ID())
}

// messages yields a history, with one message's images in memory at a time.
func (s *Session) messages(ctx context.Context, history []remembered) iter.Seq2[model.Message, error] {
	return func(yield func(model.Message, error) bool) {
		for _, item := range history {
			message, err := s.recall(ctx, item)
			if err == nil {
				message, err = mapImages(message, func(image string) (model.Part, error) { return s.loadImage(ctx, image) })
			}
			if !yield(message, err) || err != nil {
				return
			}
		}
	}
}

// conversation returns a history for the model, with as many of the newest
// images as fit into a request.
func (s *Session) conversation(ctx context.Context, history []remembered) ([]model.Message, error) {
	messages := make([]model.Message, len(history))
	room := maxRequestImageBytes
	load := func(image string) (part model.Part, err error) {
		if room > 0 {
			part, err = s.loadImage(ctx, image)
		}
		if room -= len(part.Image); room <= 0 {
			part = model.Part{Text: block(omittedImageNotice)}
		}
		return part, err
	}
	for i, item := range slices.Backward(history) {
		message, err := s.recall(ctx, item)
		if err == nil {
			messages[i], err = mapImages(message, load)
		}
		if err != nil {
			return nil, err
		}
	}
	return messages, nil
}
