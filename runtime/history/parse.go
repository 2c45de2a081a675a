package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
)

// Parse reads {"messages":[...]} or a bare array of messages. Beside the
// interchange form it takes null content and OpenAI's typed parts. Anything
// else is an error with the code Corrupt. A call without a result stays so.
func Parse(data []byte) ([]model.Message, error) {
	records, err := split(data)
	if err != nil {
		return nil, arenaerr.Corrupt.Errorf("the history cannot be read: %w", err)
	}
	messages := make([]model.Message, len(records))
	for i, record := range records {
		if messages[i], err = record.message(); err != nil {
			return nil, arenaerr.Corrupt.Errorf("message %d of the history cannot be read: %w", i+1, err).With("index", i)
		}
	}
	return messages, nil
}

// record is a Message as other programs write it.
type record struct {
	Message
	Reasoning  string `json:"reasoning_content"`
	ToolCallID string `json:"tool_call_id"`
}

func split(data []byte) ([]record, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	var file struct {
		Messages []record `json:"messages"`
	}
	var target any = &file
	switch {
	case len(data) == 0:
		return nil, errors.New("it is empty")
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return nil, errors.New("it is UTF-16; save it as UTF-8")
	case data[0] == '[':
		target = &file.Messages
	}
	err := json.Unmarshal(data, target)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("it has an unexpected %s near byte %d", wrong.Value, wrong.Offset)
	}
	if err != nil {
		return nil, fmt.Errorf("it is cut short or is not JSON (%w)", err)
	}
	if file.Messages == nil {
		return nil, errors.New(`it has no "messages" array`)
	}
	return file.Messages, nil
}

func (r record) message() (model.Message, error) {
	m := model.Message{Role: r.Role}
	switch r.Role {
	case model.System, model.User:
	case "developer":
		m.Role = model.System
	case model.Tool:
		m.ToolCallID = r.ToolCallID
	case model.Assistant:
		m.Reasoning, m.Usage, m.ReasoningDetails = r.Reasoning, present(r.Usage), present(r.ReasoningDetails)
		for _, call := range r.ToolCalls {
			m.ToolCalls = append(m.ToolCalls, model.ToolCall{
				ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments, Extra: present(call.Extra),
			})
		}
	default:
		return m, fmt.Errorf("its role is %.40q, not system, user, assistant or tool", r.Role)
	}

	var err error
	switch content := r.Content.(type) {
	case nil:
	case string:
		m.Content = content
	case []any:
		if m.Parts, err = parseParts(content); err == nil && m.Role != model.User {
			m.Content, err = joinText(m.Parts)
			m.Parts = nil
		}
	default:
		err = errors.New("its content is neither a string nor an array of parts")
	}
	return m, err
}

func parseParts(values []any) ([]model.Part, error) {
	var parts []model.Part
	for i, value := range values {
		fields, _ := value.(map[string]any)
		text, isText := fields["text"].(string)
		switch image := cmp.Or(address(fields["image"]), address(fields["image_url"])); {
		case image != "":
			parts = append(parts, model.Part{Image: image})
		case isText:
			parts = append(parts, model.Part{Text: text})
		default:
			return nil, fmt.Errorf("its part %d is neither text nor an image", i+1)
		}
	}
	return parts, nil
}

// address returns the URL in "..." or in {"url":"..."}.
func address(value any) string {
	if fields, ok := value.(map[string]any); ok {
		value = fields["url"]
	}
	url, _ := value.(string)
	return url
}

func joinText(parts []model.Part) (string, error) {
	var text strings.Builder
	for _, part := range parts {
		if part.Image != "" {
			return "", errors.New("it holds an image, which only a user's message can")
		}
		text.WriteString(part.Text)
	}
	return text.String(), nil
}

func present(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}
