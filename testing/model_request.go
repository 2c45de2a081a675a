package arenatest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/history"
	"github.com/arena/arena/runtime/model"
)

// ModelRequest is a request as a [ModelServer] received it.
type ModelRequest struct {
	Anthropic bool // it came to /messages; Messages and Tools read the same on both wires
	Header    http.Header
	Body      []byte
	Model     string
	Messages  []model.Message
	Tools     []registry.Descriptor // with the names and schemas that the model sees
}

// Last returns the newest message.
func (r ModelRequest) Last() model.Message {
	if len(r.Messages) == 0 {
		return model.Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

var portableToolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`) })

// parseModelRequest returns what it could read, and why a strict provider would refuse it.
func parseModelRequest(header http.Header, body []byte) (ModelRequest, error) {
	request := ModelRequest{Header: header, Body: body}
	var fields struct {
		Model string
		Tools []struct{ Function registry.Descriptor }
	}
	err := json.Unmarshal(body, &fields)
	if err != nil {
		return request, fmt.Errorf("the body is no chat completion request: %w", err)
	}
	request.Model = fields.Model
	for _, tool := range fields.Tools {
		request.Tools = append(request.Tools, tool.Function)
	}
	if request.Messages, err = history.Parse(body); err != nil {
		return request, err
	}
	return request, errors.Join(checkOfferedTools(request.Tools), checkConversation(request.Messages))
}

func checkOfferedTools(tools []registry.Descriptor) error {
	offered := map[string]bool{}
	for _, tool := range tools {
		if !portableToolName().MatchString(tool.Name) {
			return fmt.Errorf("the tool name %q is invalid", tool.Name)
		}
		if offered[tool.Name] {
			return fmt.Errorf("the tool %q is offered twice", tool.Name)
		}
		offered[tool.Name] = true
	}
	return nil
}

func checkConversation(messages []model.Message) error {
	if len(messages) == 0 {
		return errors.New("there are no messages")
	}
	used := map[string]bool{}
	var open []string // calls that wait for their result
	for i, m := range messages {
		if m.Role == model.Tool {
			at := slices.Index(open, m.ToolCallID)
			if at < 0 {
				return fmt.Errorf("messages[%d]: the result for %q answers no open call", i, m.ToolCallID)
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		if m.Role == model.Assistant && strings.TrimSpace(m.Content) == "" && len(m.ToolCalls) == 0 {
			return fmt.Errorf("messages[%d]: the assistant message has neither content nor calls", i)
		}
		for _, call := range m.ToolCalls {
			if err := checkPastCall(call, used); err != nil {
				return fmt.Errorf("messages[%d]: %w", i, err)
			}
			used[call.ID] = true
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the call %q is not followed by its result", open[0])
	}
	return nil
}

func checkPastCall(call model.ToolCall, used map[string]bool) error {
	var arguments map[string]json.RawMessage
	switch {
	case call.ID == "":
		return fmt.Errorf("a call of %q has no id", call.Name)
	case used[call.ID]:
		return fmt.Errorf("the call id %q is repeated", call.ID)
	case !portableToolName().MatchString(call.Name):
		return fmt.Errorf("the tool name %q is invalid", call.Name)
	case json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments == nil:
		return fmt.Errorf("the arguments of %q are no JSON object: %.80q", call.ID, call.Arguments)
	}
	return nil
}
