package aisdk

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/server/internal/thread"
)

// input is the body of a POST. Message, Tools and Context are what a page may add.
type input struct {
	ID        string          `json:"id"`
	Messages  []sentMessage   `json:"messages"`
	Trigger   string          `json:"trigger"`
	MessageID string          `json:"messageId"`
	Message   *sentMessage    `json:"message"`
	Tools     json.RawMessage `json:"tools"`
	Context   json.RawMessage `json:"context"`
}

type sentMessage struct {
	ID    string `json:"id"`
	Role  string `json:"role"`
	Parts []struct {
		Type      string          `json:"type"`
		Text      string          `json:"text"`
		URL       string          `json:"url"`
		MediaType string          `json:"mediaType"`
		Filename  string          `json:"filename"`
		CallID    string          `json:"toolCallId"`
		State     string          `json:"state"`
		Output    json.RawMessage `json:"output"`
		ErrorText string          `json:"errorText"`
		ByServer  bool            `json:"providerExecuted"`
		Approval  json.RawMessage `json:"approval"`
	} `json:"parts"`
}

// subject returns the message that the request is about.
func (in input) subject() (subject sentMessage, err error) {
	switch named := slices.IndexFunc(in.Messages, func(m sentMessage) bool { return m.ID == in.MessageID }); {
	case in.Message != nil:
		subject = *in.Message
	case in.MessageID != "" && named >= 0:
		subject = in.Messages[named]
	case len(in.Messages) > 0:
		subject = in.Messages[len(in.Messages)-1]
	}
	if subject.Role != "user" && subject.Role != "assistant" {
		return subject, arenaerr.Validation.Errorf("messages must end with one whose role is user or assistant")
	}
	return subject, nil
}

func (in input) messageOf(sent sentMessage) (message thread.Message, err error) {
	// The log takes nothing back, so an edited or regenerated message is said anew.
	if in.Trigger != "regenerate-message" && in.MessageID == "" {
		message.ID = sent.ID
	}
	for _, earlier := range slices.Backward(in.Messages) {
		if earlier.Role == "assistant" {
			message.Replies = earlier.replies()
			break
		}
	}
	var texts []string
	for _, part := range sent.Parts {
		switch part.Type {
		case "text":
			texts = append(texts, part.Text)
		case "file":
			message.Files = append(message.Files, thread.File{Name: part.Filename, MediaType: part.MediaType, URL: part.URL})
		}
	}
	if message.Text = strings.Join(texts, "\n"); in.Context != nil && json.Unmarshal(in.Context, &message.Context) != nil {
		message.Context = string(in.Context)
	}
	message.ClientTools, err = in.tools()
	return message, err
}

func (in input) tools() (tools []registry.Descriptor, err error) {
	var byName map[string]struct {
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
		InputSchema json.RawMessage `json:"inputSchema"`
	}
	if in.Tools != nil && json.Unmarshal(in.Tools, &byName) != nil {
		return nil, arenaerr.Validation.Errorf("tools must be an object that has {description, inputSchema} for each name")
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		tool := byName[name]
		if name == questionTool {
			return nil, arenaerr.Conflict.Errorf("the name %s is Arena's own: give the tool another", name)
		} else if tool.InputSchema == nil {
			tool.InputSchema = tool.Parameters
		}
		tools = append(tools, registry.Descriptor{Name: name, Description: tool.Description, Parameters: tool.InputSchema})
	}
	return tools, nil
}

// replies returns what the client has written into a message. Arena marks each output
// that it has taken or made as the provider's.
func (m sentMessage) replies() thread.Replies {
	replies := thread.Replies{}
	for _, part := range m.Parts {
		failed := part.State == "output-error"
		if part.State == "approval-responded" {
			var approval struct{ ID string }
			_ = json.Unmarshal(part.Approval, &approval) // without an id it answers nothing
			replies[thread.Key{Kind: thread.Approval, ID: approval.ID}] = thread.Reply{Value: part.Approval}
		}
		if part.ByServer || !failed && part.State != "output-available" {
			continue
		}
		key, reply := thread.Key{Kind: thread.Result, ID: part.CallID}, thread.Reply{Value: part.Output}
		if part.Type == "tool-"+questionTool {
			key, reply.Declined = thread.Key{Kind: thread.Question, ID: strings.TrimPrefix(part.CallID, requestPrefix)}, failed
		} else if failed {
			reply.Failure = cmp.Or(strings.TrimSpace(part.ErrorText), "the tool failed")
		}
		replies[key] = reply
	}
	return replies
}
