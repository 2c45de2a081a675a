package agui

import (
	"encoding/json"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/server/internal/thread"
)

// input is what Arena reads of a RunAgentInput.
type input struct {
	ThreadID string                `json:"threadId"`
	RunID    string                `json:"runId"`
	Messages []sentMessage         `json:"messages"`
	Tools    []registry.Descriptor `json:"tools"`
	Context  []struct {
		Description string `json:"description"`
		Value       string `json:"value"`
	} `json:"context"`
	Resume []struct {
		InterruptID string          `json:"interruptId"`
		Status      string          `json:"status"`
		Payload     json.RawMessage `json:"payload"`
	} `json:"resume"`
}

type sentMessage struct {
	ID      string          `json:"id"`
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"`
	CallID  string          `json:"toolCallId"`
	Error   string          `json:"error"`
}

type contentPart struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Source struct {
		Type     string `json:"type"`
		Value    string `json:"value"`
		MimeType string `json:"mimeType"`
	} `json:"source"`
	Metadata any `json:"metadata"`
}

// lastMessage returns the user's message, if the conversation ends with one.
func (in input) lastMessage() (message thread.Message, ok bool, err error) {
	var last sentMessage
	for _, m := range in.Messages {
		if m.Role == "user" || m.Role == "assistant" || m.Role == "tool" {
			last = m
		}
	}
	if last.Role != "user" {
		return message, false, nil
	}
	message.ID, message.ClientTools = last.ID, in.Tools
	var told []string
	for _, item := range in.Context {
		told = append(told, item.Description+": "+item.Value)
	}
	message.Context = strings.Join(told, "\n")
	message.Text, message.Files, err = last.content()
	return message, true, err
}

func (m sentMessage) content() (text string, files []thread.File, err error) {
	var parts []contentPart
	if m.Content == nil || json.Unmarshal(m.Content, &text) == nil {
		return text, nil, nil
	} else if json.Unmarshal(m.Content, &parts) != nil {
		return "", nil, arenaerr.Validation.Errorf("the content of message %.200q must be a string or a list of parts", m.ID)
	}
	var texts []string
	for _, part := range parts {
		if part.Type == "text" {
			texts = append(texts, part.Text)
		} else {
			files = append(files, part.file())
		}
	}
	return strings.Join(texts, "\n"), files, nil
}

func (p contentPart) file() thread.File {
	file := thread.File{MediaType: p.Source.MimeType, URL: p.Source.Value}
	if p.Type == "image" && file.MediaType == "" {
		file.MediaType = "image/*"
	}
	if p.Source.Type == "data" {
		file.URL = "data:" + file.MediaType + ";base64," + p.Source.Value
	}
	metadata, _ := p.Metadata.(object)
	file.Name, _ = metadata["filename"].(string)
	return file
}

func (in input) replies() (thread.Replies, error) {
	replies := thread.Replies{}
	for _, m := range in.Messages {
		if m.Role != "tool" {
			continue
		}
		text, _, err := m.content()
		if err != nil {
			return nil, err
		}
		output := json.RawMessage(text)
		if registry.CheckJSON(output) != nil {
			output, _ = json.Marshal(text) // a string always has a JSON form
		}
		replies[thread.Key{Kind: thread.Result, ID: m.CallID}] = thread.Reply{Value: output, Failure: m.Error}
	}
	for _, given := range in.Resume {
		if given.Status != "resolved" && given.Status != "cancelled" {
			return nil, arenaerr.Validation.Errorf("the status of a resume entry must be resolved or cancelled, not %.200q", given.Status)
		}
		for _, kind := range []thread.Kind{thread.Approval, thread.Question} { // an interrupt's id does not say which
			replies[thread.Key{Kind: kind, ID: given.InterruptID}] = thread.Reply{Value: given.Payload, Declined: given.Status == "cancelled"}
		}
	}
	return replies, nil
}
