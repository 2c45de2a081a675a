package agui

import (
	"slices"
	"strings"

	"github.com/arena/arena/server/internal/thread"
)

type message struct {
	ID           string      `json:"id"`
	Role         string      `json:"role"`
	ActivityType string      `json:"activityType,omitempty"`
	Content      any         `json:"content,omitempty"`
	Calls        []*toolCall `json:"toolCalls,omitempty"`
	CallID       string      `json:"toolCallId,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string      `json:"name"`
		Arguments thread.Text `json:"arguments"`
	} `json:"function"`
}

// transcript adds events up to messages, as the client does.
type transcript struct {
	messages []*message
	byID     map[string]*message
	call     *toolCall // the latest, and the only one that can be unfinished
	open     []event   // the starts that have had no end
}

func (t *transcript) take(e event) {
	if lane, ends := strings.CutSuffix(e.Type, "_END"); ends {
		t.open = slices.DeleteFunc(t.open, func(start event) bool { return start.Type == lane+"_START" })
	} else if strings.HasSuffix(e.Type, "_START") {
		t.open = append(t.open, e)
	}
	switch e.Type {
	case "TEXT_MESSAGE_START", "REASONING_MESSAGE_START":
		if m := t.message(e.MessageID, e.Role); m.Content == nil {
			m.Content = new(thread.Text)
		}
	case "TEXT_MESSAGE_CONTENT", "REASONING_MESSAGE_CONTENT":
		if text, ok := t.byID[e.MessageID].Content.(*thread.Text); ok {
			text.Add(e.Delta)
		}
	case "TOOL_CALL_START":
		t.call = &toolCall{ID: e.CallID, Type: "function"}
		t.call.Function.Name = *e.CallName
		m := t.message(e.Parent, "assistant")
		m.Calls = append(m.Calls, t.call)
	case "TOOL_CALL_ARGS":
		t.call.Function.Arguments.Add(e.Delta)
	case "TOOL_CALL_RESULT":
		m := t.message(e.MessageID, e.Role)
		m.CallID, m.Content = e.CallID, e.Content
	case "ACTIVITY_SNAPSHOT":
		m := t.message(e.MessageID, "activity")
		m.ActivityType, m.Content = e.ActivityType, e.Content
	case withdrawn: // the ids of a step's messages all start with its own
		t.messages = slices.DeleteFunc(t.messages, func(m *message) bool { return strings.HasPrefix(m.ID, e.MessageID) })
	}
}

func (t *transcript) message(id, role string) *message {
	if t.byID == nil {
		t.byID = map[string]*message{}
	}
	if t.byID[id] == nil {
		t.byID[id] = &message{ID: id, Role: role}
		t.messages = append(t.messages, t.byID[id])
	}
	return t.byID[id]
}

func (t *transcript) snapshot() event {
	return event{Type: "MESSAGES_SNAPSHOT", Messages: append([]*message{}, t.messages...)}
}

// unfinished returns the events that open again what the snapshot has only begun. The
// client goes on with a message's text, but starts a call's arguments anew.
func (t *transcript) unfinished() (events []event) {
	for _, start := range t.open {
		if events = append(events, start); start.CallID != "" && len(t.call.Function.Arguments) > 0 {
			events = append(events, event{Type: "TOOL_CALL_ARGS", CallID: start.CallID, Delta: string(t.call.Function.Arguments)})
		}
	}
	return events
}
