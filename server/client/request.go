package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxRefusalBytes = 64 << 10
	maxReplyBytes   = 512 << 20 // a whole conversation is one reply
)

type object = map[string]any

// request holds its body whole, so that it can be sent again with a new token.
type request struct {
	method, path string
	header       map[string]string
	body         []byte
}

// sender returns the reply to a request, or the refusal as an error.
type sender func(context.Context, request) (*http.Response, error)

func (c *Client) asOwner(ctx context.Context, r request) (*http.Response, error) {
	return c.send(ctx, r, c.options.APIToken)
}

func (c *Client) send(ctx context.Context, r request, token string) (*http.Response, error) {
	outgoing, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, arenaerr.Validation.Errorf("making a request: %w", err)
	}
	for name, value := range r.header {
		outgoing.Header.Set(name, value)
	}
	if token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.options.HTTPClient.Do(outgoing)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	var refusal struct {
		Error string
		Code  arenaerr.Code
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxRefusalBytes)).Decode(&refusal) // a proxy's page has only its status
	message := cmp.Or(refusal.Error, "the server answered "+response.Status)
	return nil, cmp.Or(refusal.Code, arenaerr.Internal).Errorf("%s", message).With("status", response.StatusCode)
}

// statusOf returns the HTTP status of a refusal, and zero for any other error.
func statusOf(err error) (status int) {
	if refusal, ok := errors.AsType[*arenaerr.Error](err); ok {
		status, _ = refusal.Context["status"].(int)
	}
	return status
}

// exchange sends JSON and reads JSON. Either may be nil.
func exchange(ctx context.Context, send sender, method, path string, body, into any) (err error) {
	r := request{method: method, path: path}
	if body != nil {
		r.header = map[string]string{"Content-Type": "application/json"}
		if r.body, err = json.Marshal(body); err != nil {
			return arenaerr.Validation.Errorf("the request has no JSON form: %w", err)
		}
	}
	return receive(ctx, send, r, into)
}

func receive(ctx context.Context, send sender, r request, into any) error {
	response, err := send(ctx, r)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var body []byte
	if response.ContentLength <= maxReplyBytes {
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	}
	if max(response.ContentLength, int64(len(body))) > maxReplyBytes {
		return arenaerr.Limit.Errorf("the reply to %s %s is larger than %d MB", r.method, r.path, maxReplyBytes>>20)
	}
	if err != nil || into == nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return arenaerr.Internal.Errorf("the reply to %s %s is not Arena's: %w", r.method, r.path, err)
	}
	return nil
}
