package client

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	arenaerr "github.com/arena/arena/errors"
)

const maxUploadBytes = 20 << 20 // the server's own limit

// Session is a handle on one conversation. It needs no closing, and is safe for
// concurrent use. After a 401 it refreshes its token, and tries once more.
type Session struct {
	client      *Client
	id          string
	credentials atomic.Pointer[Credentials]
	refreshing  chan struct{} // a lock that a context can give up on
}

// ID returns the session's id.
func (s *Session) ID() string { return s.id }

// Credentials returns what [Client.Resume] takes.
func (s *Session) Credentials() Credentials { return *s.credentials.Load() }

// Refresh replaces the session's token.
func (s *Session) Refresh(ctx context.Context) error { return s.replace(ctx, s.credentials.Load()) }

// replace refreshes once for all calls that have seen the same credentials fail.
func (s *Session) replace(ctx context.Context, old *Credentials) error {
	select {
	case s.refreshing <- struct{}{}:
		defer func() { <-s.refreshing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.credentials.Load() != old {
		return nil
	}
	withOld := func(ctx context.Context, r request) (*http.Response, error) { return s.client.send(ctx, r, old.Token) }
	next := Credentials{SessionID: s.id}
	if err := exchange(ctx, withOld, http.MethodPost, "/api/chat/trigger-token", object{"sessionId": s.id}, &next); err != nil {
		return err
	}
	s.credentials.Store(&next)
	s.client.report(next)
	return nil
}

func (s *Session) send(ctx context.Context, r request) (*http.Response, error) {
	used := s.credentials.Load()
	response, err := s.client.send(ctx, r, used.Token)
	if statusOf(err) != http.StatusUnauthorized {
		return response, err
	}
	if err := s.replace(ctx, used); err != nil {
		return nil, err
	}
	return s.client.send(ctx, r, s.Credentials().Token)
}

// do makes a request below the session's path.
func (s *Session) do(ctx context.Context, method, suffix string, body, into any) error {
	return exchange(ctx, s.send, method, sessionPath(s.id)+suffix, body, into)
}

func (s *Session) realtimePath(suffix string) string {
	return "/ai-proxy/realtime/v1/sessions/" + url.PathEscape(s.id) + suffix
}

// Rename changes the session's title.
func (s *Session) Rename(ctx context.Context, title string) error {
	return s.do(ctx, http.MethodPatch, "", object{"title": title}, nil)
}

// Delete removes the session and its workspace.
func (s *Session) Delete(ctx context.Context) error {
	return s.do(ctx, http.MethodDelete, "", nil, nil)
}

// History returns the conversation, each message in the form of OpenAI's chat completions.
func (s *Session) History(ctx context.Context) ([]json.RawMessage, error) {
	var reply struct{ Messages []json.RawMessage }
	err := s.do(ctx, http.MethodGet, "/messages", nil, &reply)
	return reply.Messages, err
}

// Attachment is an uploaded file.
type Attachment struct {
	Name      string `json:"name"`
	Path      string `json:"path"`
	MediaType string `json:"mimeType"`
	Size      int64  `json:"size"`
}

// Upload stores a file of up to 20 MB, for a [Message] to cite. During a turn it is Busy.
func (s *Session) Upload(ctx context.Context, name string, content io.Reader) (Attachment, error) {
	body, err := io.ReadAll(io.LimitReader(content, maxUploadBytes+1))
	if err != nil {
		return Attachment{}, err
	} else if len(body) > maxUploadBytes {
		return Attachment{}, arenaerr.Limit.Errorf("%.200s is larger than %d MB", name, maxUploadBytes>>20)
	}
	var reply struct{ Attachment Attachment }
	header := map[string]string{"X-File-Name": url.PathEscape(name)}
	err = receive(ctx, s.send, request{http.MethodPost, sessionPath(s.id) + "/uploads", header, body}, &reply)
	return reply.Attachment, err
}

// Download opens a file of the workspace, by a path within it or as the model knows it.
// The caller closes it.
func (s *Session) Download(ctx context.Context, path string) (io.ReadCloser, error) {
	names := strings.Split(strings.TrimPrefix(strings.TrimPrefix(path, "/home/user/"), "./"), "/")
	for i, name := range names {
		names[i] = url.PathEscape(name)
	}
	response, err := s.send(ctx, request{method: http.MethodGet, path: sessionPath(s.id) + "/workspace/" + strings.Join(names, "/")})
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
