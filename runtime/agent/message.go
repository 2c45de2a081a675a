package agent

import (
	"context"
	"encoding/base64"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/model"
)

// Limits on one message.
const (
	maxIDBytes         = 256
	maxPromptBytes     = 8 << 20
	maxAttachments     = 10
	maxAttachmentBytes = 50 << 20
	maxImageURLBytes   = 8 << 10
	maxTitleRunes      = 80
)

var errAttachmentsTooLarge = arenaerr.Limit.Errorf("a message's attachments are at most %d MB together", maxAttachmentBytes>>20)

// check holds a prompt to the limits, and returns its attachments.
func (s *Session) check(prompt Prompt) (attachments []workspace.Attachment, err error) {
	var total int64
	for _, image := range prompt.Images {
		total += int64(len(image.Data) + base64.StdEncoding.DecodedLen(len(image.URL)))
	}
	switch {
	case len(prompt.ID) > maxIDBytes || !utf8.ValidString(prompt.ID) || strings.ContainsFunc(prompt.ID, unicode.IsControl):
		return nil, arenaerr.Validation.Errorf("a message id is at most %d bytes of UTF-8, without control characters", maxIDBytes)
	case len(prompt.Text)+len(prompt.Context) > maxPromptBytes:
		return nil, arenaerr.Limit.Errorf("a message holds at most %d MB of text: attach it as a file", maxPromptBytes>>20)
	case len(prompt.Attachments)+len(prompt.Images) > maxAttachments:
		return nil, arenaerr.Limit.Errorf("a message has at most %d attachments", maxAttachments)
	case total > maxAttachmentBytes:
		return nil, errAttachmentsTooLarge
	case len(prompt.Attachments)+len(prompt.Images) == 0 && prompt.Text == "":
		return nil, arenaerr.Validation.Errorf("message must contain text or at least one attachment")
	case len(prompt.Attachments) == 0:
		return nil, nil
	}
	ws, err := s.Workspace()
	if err != nil {
		return nil, err
	}
	for _, cited := range prompt.Attachments {
		attachment, err := ws.Attachment(cited)
		if err != nil {
			return nil, err
		}
		attachments, total = append(attachments, attachment), total+attachment.Size
	}
	if total > maxAttachmentBytes {
		return nil, errAttachmentsTooLarge
	}
	return attachments, nil
}

// compose returns a user's message as the model gets it, with its images stored.
func (s *Session) compose(ctx context.Context, prompt Prompt, attachments []workspace.Attachment) (model.Message, error) {
	message := model.Message{Role: model.User}
	if len(attachments)+len(prompt.Images) == 0 && prompt.Context == "" {
		message.Content = prompt.Text
		return message, nil
	}
	for i, image := range prompt.Images {
		reference, err := s.storeInline(ctx, image)
		if err != nil {
			return message, arenaerr.From(err, arenaerr.Storage).Code.Errorf("image %d: %w", i+1, err)
		}
		message.Parts = append(message.Parts, model.Part{Image: reference})
	}
	var names []string
	var list string
	if len(attachments) > 0 {
		ws, err := s.Workspace()
		if err != nil {
			return message, err
		}
		for _, attachment := range attachments {
			names = append(names, attachment.Name)
			if image, err := s.storeIfImage(ctx, ws, attachment.Path); err != nil {
				return message, err
			} else if image != "" {
				message.Parts = append(message.Parts, model.Part{Image: image})
			}
		}
		list = "The user attached these files, which are in " + path.Join(ws.Home(), "uploads") + "/\n" + strings.Join(names, ",\n")
	}
	if prompt.Text != "" {
		message.Parts = append(message.Parts, model.Part{Text: prompt.Text})
	}
	if list != "" {
		message.Parts = append(message.Parts, model.Part{Text: "\n\n" + block(list)})
	}
	if prompt.Context != "" {
		message.Parts = append(message.Parts, applicationContext(prompt.Context))
	}
	return message, nil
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
