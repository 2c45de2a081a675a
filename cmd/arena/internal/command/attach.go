package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/cmd/arena/internal/textfile"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
)

const (
	maxAttachments  = 10
	maxStdinMB      = 8
	downloadTimeout = 2 * time.Minute
	stdinName       = "-"
)

// withStdin completes the prompt from stdin, if "-" asks for that or there is no
// prompt. Otherwise stdin is left alone: a caller may never close it.
func withStdin(ctx context.Context, prompt string, args []string) (_ string, rest []string, err error) {
	switch {
	case prompt == stdinName:
		prompt = ""
	case slices.Equal(args, []string{stdinName}):
		args = nil
	case prompt != "" || len(args) > 0 || terminal.Is(os.Stdin):
		return prompt, args, nil
	}
	var data []byte
	read := make(chan error, 1)
	go func() { // a read cannot be interrupted, so this may end only with the process
		var err error
		data, err = io.ReadAll(io.LimitReader(os.Stdin, maxStdinMB<<20+1))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", nil, arenaerr.Cancelled.Errorf("operation cancelled")
	case err = <-read:
	}
	switch text := textfile.Decode(data); {
	case err != nil:
		return "", nil, fmt.Errorf("reading stdin: %w", err)
	case len(data) > maxStdinMB<<20:
		return "", nil, arenaerr.Limit.Errorf("stdin holds more than %d MB: give it as a file, with --attach", maxStdinMB)
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return "", nil, arenaerr.Validation.Errorf("stdin is not UTF-8 text: give it as a file, with --attach")
	default:
		return strings.TrimSpace(prompt + "\n\n" + text), args, nil
	}
}

// attachment is a file or a download, on its way to the uploads folder.
type attachment struct {
	name, mediaType string
	data            []byte
	address         *url.URL // of a download
}

// readAttachments reads them all before any is saved, so that a mistake leaves nothing behind.
func readAttachments(ctx context.Context, sources []string) (all []attachment, err error) {
	if len(sources) > maxAttachments {
		return nil, arenaerr.Limit.Errorf("a message has at most %d attachments", maxAttachments)
	}
	for _, source := range sources {
		one, err := readAttachment(ctx, source)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

func readAttachment(ctx context.Context, source string) (a attachment, err error) {
	var body io.ReadCloser
	if address, _ := url.Parse(source); address != nil && (address.Scheme == "http" || address.Scheme == "https") {
		a.name, a.address, source = path.Base(address.Path), address, address.Redacted()
		body, a.mediaType, err = download(ctx, address)
	} else {
		a.name = filepath.Base(source)
		body, err = os.Open(source)
	}
	if err == nil {
		defer body.Close()
		a.data, err = io.ReadAll(io.LimitReader(body, workspace.MaxUploadBytes+1))
	}
	if len(a.data) > workspace.MaxUploadBytes {
		err = fmt.Errorf("it is larger than %d MB", workspace.MaxUploadBytes>>20)
	}
	if err != nil {
		return a, arenaerr.Validation.Errorf("%s cannot be attached: %w", source, err)
	}
	if strings.Trim(a.name, "./") == "" {
		a.name = "attachment"
	}
	return a, nil
}

// download takes any address, unlike the agent's tools: the user typed this one.
func download(ctx context.Context, address *url.URL) (body io.ReadCloser, mediaType string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, "", err
	}
	response, err := (&http.Client{Timeout: downloadTimeout}).Do(request)
	if err != nil {
		return nil, "", errors.Unwrap(err) // which leaves out the address
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, "", fmt.Errorf("the server answered %s", response.Status)
	}
	return response.Body, response.Header.Get("Content-Type"), nil
}

func (a attachment) save(session *agent.Session) (workspace.Attachment, error) {
	folder, err := session.Workspace()
	if err != nil {
		return workspace.Attachment{}, err
	}
	return folder.Upload(a.name, a.mediaType, bytes.NewReader(a.data))
}

// attach saves the files, and adds them to the prompt. A downloaded image goes to
// the model as its address, unless that holds a password.
func attach(session *agent.Session, prompt *agent.Prompt, all []attachment) error {
	for _, a := range all {
		saved, err := a.save(session)
		if err != nil {
			return err
		}
		pictured := slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(a.data))
		if pictured && a.address != nil && a.address.User == nil {
			prompt.Images = append(prompt.Images, agent.Image{URL: a.address.String()})
			prompt.Context += fmt.Sprintf("An attached image is saved as %s\n", saved.Path)
		} else {
			prompt.Attachments = append(prompt.Attachments, saved.Path)
		}
	}
	return nil
}

func attachOne(ctx context.Context, session *agent.Session, source string) (string, error) {
	a, err := readAttachment(ctx, source)
	if err != nil {
		return "", err
	}
	saved, err := a.save(session)
	return saved.Path, err
}
