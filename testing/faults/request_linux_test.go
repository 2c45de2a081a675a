package faults_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// requestTimeout is when a client gives up on a node, which may be frozen.
const requestTimeout = 4 * time.Second

// reply has the status 0 if there was none.
type reply struct {
	status int
	gjson.Result
}

func (r reply) definite() bool { return r.status != 0 && r.status != http.StatusServiceUnavailable }

func (c *cluster) open(ctx context.Context, n *node, header http.Header, method, path string, body any) (*http.Response, error) {
	url := n.url.Load()
	if url == nil {
		return nil, errors.New("the node is down")
	}
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(ctx, method, *url+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := c.http.Do(request)
	if err == nil && response.StatusCode == http.StatusServiceUnavailable {
		if c.refusals.Add(1); response.Header.Get("Retry-After") == "" {
			c.complain(available, "%s %s got 503 without Retry-After", method, path)
		}
	}
	return response, err
}

func bearer(token string) http.Header {
	if token == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + token}}
}

func (c *cluster) request(ctx context.Context, n *node, token, method, path string, body any) reply {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := c.open(ctx, n, bearer(token), method, path, body)
	if err != nil {
		return reply{}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{}
	}
	return reply{response.StatusCode, gjson.ParseBytes(text)}
}

// event is one frame of a stream.
type event struct {
	id   int64
	data string
}

// stream reads a session's events from a node until take returns false or the
// connection ends. Connected is called before the first is read.
func (s *client) stream(ctx context.Context, n *node, after int64, connected func(), take func(event) bool) {
	header := bearer(*s.token.Load())
	header.Set("Last-Event-ID", strconv.FormatInt(after, 10))
	response, err := s.open(ctx, n, header, "GET", s.realtime()+"/out?messages=false", nil)
	if err != nil {
		return
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return
	}
	connected()
	var next event
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case field == "id":
			next.id, _ = strconv.ParseInt(value, 10, 64)
		case field == "data":
			next.data = value
		case line == "\n" && next.data != "":
			if !take(next) {
				return
			}
			next = event{}
		}
	}
}
