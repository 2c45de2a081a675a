package agent

import (
	"context"
	"slices"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// importLocked makes a conversation from elsewhere the start of an empty log.
func (l *live) importLocked(ctx context.Context, messages []model.Message, stopped bool) error {
	if len(messages) == 0 {
		return nil
	}
	messages = paired(messages)
	if messages[0].Role != model.System {
		messages = slices.Insert(messages, 0, l.owner.session.systemMessage())
	}
	bodies := make([]entry.Body, len(messages))
	for i, message := range messages {
		stored, err := l.owner.session.storeImages(ctx, message)
		if err != nil {
			return err
		}
		bodies[i] = entry.MessageAdded{Message: stored, Stopped: stopped && i == len(messages)-1}
	}
	if first := slices.IndexFunc(messages, func(m model.Message) bool { return m.Role == model.User }); first >= 0 {
		l.owner.title = titleOf(spokenText(messages[first]))
	}
	return l.appendLocked("", bodies...)
}

// paired returns messages as a provider wants them: every call has an id of its
// own and, directly after it, exactly one result.
func paired(messages []model.Message) []model.Message {
	var out []model.Message
	taken := map[string]bool{}
	used := make([]bool, len(messages))
	for i, message := range messages {
		if used[i] {
			continue
		}
		if message.Role == model.Tool { // its call is gone, but what it said is kept
			message = model.Message{Role: model.User, Content: block(strayResultNotice + message.Content)}
		}
		message.ToolCalls = slices.Clone(message.ToolCalls)
		out = append(out, message)
		for c, call := range message.ToolCalls {
			id := uniqueCallID(call.ID, func(id string) bool { return taken[id] })
			taken[id], message.ToolCalls[c].ID = true, id
			result := model.Message{Role: model.Tool}
			if at := findResult(messages, used, i, call.ID); at >= 0 {
				used[at], result = true, messages[at]
			} else {
				result.Content = string(entry.CallEnded{Name: call.Name, Result: executor.Normalize(nil, errOutcomeUnknown), Cut: true}.Output())
			}
			result.ToolCallID = id
			out = append(out, result)
		}
	}
	return out
}

// findResult looks between the reply at index reply and the next one.
func findResult(messages []model.Message, used []bool, reply int, id string) int {
	for i := reply + 1; i < len(messages) && messages[i].Role != model.Assistant; i++ {
		if !used[i] && messages[i].Role == model.Tool && messages[i].ToolCallID == id {
			return i
		}
	}
	return -1
}
