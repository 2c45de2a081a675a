// Package dashscope has the tools that Alibaba Cloud's DashScope serves:
// web_search, image_search, generate_image and generate_speech.
package dashscope

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/fetch"
	"github.com/arena/arena/executor/internal/download"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/widget"
)

const (
	maxReplyBytes  = 8 << 20
	maxMediaBytes  = 25 << 20
	requestTimeout = 3 * time.Minute
	statusSuccess  = "success"
)

type object = map[string]any

// Options configure the tools.
type Options struct {
	// Getenv gives the variables that docs/web-tools.md lists. Nil is os.Getenv.
	Getenv func(name string) string
	// Workspace serves calls whose context carries none. It may be nil.
	Workspace *workspace.Workspace
	// Downloads says how the files that a reply points to are reached.
	Downloads fetch.Options
}

// service is one DashScope account.
type service struct {
	getenv                    func(string) string
	key, base                 string
	taskTimeout, pollInterval time.Duration
	workspace                 *workspace.Workspace
	downloads                 *download.Client
}

// Tools returns the four tools, or none if DASHSCOPE_API_KEY is empty.
func Tools(options Options) ([]executor.ToolExecutor, error) {
	s := &service{getenv: options.Getenv, workspace: options.Workspace, downloads: download.NewClient(download.Options(options.Downloads))}
	if s.getenv == nil {
		s.getenv = os.Getenv
	}
	if s.key = s.setting("DASHSCOPE_API_KEY", ""); s.key == "" {
		return nil, nil
	}
	baseName := "DASHSCOPE_API_BASE"
	if s.setting(baseName, "") == "" {
		baseName = "DASHSCOPE_BASE_URL"
	}
	s.base = strings.TrimRight(s.setting(baseName, "https://dashscope.aliyuncs.com"), "/")
	s.base = strings.TrimSuffix(strings.TrimSuffix(s.base, "/api/v1"), "/compatible-mode/v1")
	if base, err := url.Parse(s.base); err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, arenaerr.Configuration.Errorf("%s must be an http or https address", baseName).With("variable", baseName)
	}
	var err error
	if s.taskTimeout, err = s.duration("DASHSCOPE_TASK_TIMEOUT_MS", "300000"); err != nil {
		return nil, err
	}
	if s.pollInterval, err = s.duration("DASHSCOPE_TASK_POLL_INTERVAL_MS", "1000"); err != nil {
		return nil, err
	}
	return []executor.ToolExecutor{s.webSearch(), s.imageSearch(), s.generateImage(), s.generateSpeech()}, nil
}

func (s *service) setting(name, fallback string) string {
	return cmp.Or(strings.TrimSpace(s.getenv(name)), fallback)
}

func (s *service) duration(name, fallback string) (time.Duration, error) {
	value := s.setting(name, fallback)
	milliseconds, err := strconv.ParseInt(value, 10, 32)
	if err != nil || milliseconds < 1 {
		return 0, arenaerr.Configuration.Errorf("%s must be a whole number of milliseconds above 0, not %q", name, value).With("variable", name)
	}
	return time.Duration(milliseconds) * time.Millisecond, nil
}

// api follows no redirect, which would take the key along.
var api = &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// call posts body, or gets the path if that is nil. It never retries, since calls cost money.
func (s *service) call(ctx context.Context, path string, body object, headers map[string]string) (gjson.Result, error) {
	method, encoded := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		encoded, _ = json.Marshal(body) // plain values always encode
	}
	request, err := http.NewRequestWithContext(ctx, method, s.base+path, bytes.NewReader(encoded))
	if err != nil {
		return gjson.Result{}, unreachable(err)
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	request.Header.Set("Content-Type", "application/json")
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := api.Do(request)
	if err != nil {
		return gjson.Result{}, unreachable(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	switch reply := gjson.ParseBytes(data); {
	case err != nil:
		return reply, unreachable(err)
	case response.StatusCode == http.StatusUnauthorized:
		return reply, arenaerr.Unauthenticated.Errorf("DashScope refused the key; check DASHSCOPE_API_KEY, and that DASHSCOPE_API_BASE is its region's: %s", s.complaint(reply))
	case response.StatusCode == http.StatusTooManyRequests:
		return reply, arenaerr.RateLimited.Errorf("DashScope's rate limit or quota is reached; try again later: %s", s.complaint(reply))
	case response.StatusCode/100 != 2 || reply.Get("code").Str != "" || reply.Get("error").IsObject():
		return reply, arenaerr.Execution.Errorf("DashScope answered %d: %s", response.StatusCode, s.complaint(reply))
	case !json.Valid(data):
		return reply, arenaerr.Execution.Errorf("DashScope's reply is not JSON of at most %d MB; check DASHSCOPE_API_BASE", maxReplyBytes>>20)
	default:
		return reply, nil
	}
}

func unreachable(err error) error {
	return arenaerr.From(err, arenaerr.Execution).Code.Errorf("cannot reach DashScope: %w", err)
}

// complaint returns what a reply says went wrong, without the key.
func (s *service) complaint(reply gjson.Result) string {
	said := firstOf(reply, "code", "error.code", "output.code") + " " + firstOf(reply, "message", "error.message", "output.message")
	return cmp.Or(clip(strings.ReplaceAll(strings.TrimSpace(said), s.key, "[key]")), "it gave no reason")
}

func clip(text string) string {
	const maxCharacters = 2000
	if runes := []rune(text); len(runes) > maxCharacters {
		return string(runes[:maxCharacters]) + "…"
	}
	return text
}

func firstOf(value gjson.Result, paths ...string) string {
	for _, path := range paths {
		if text := value.Get(path).Str; text != "" {
			return text
		}
	}
	return ""
}

type result = executor.Result[object]

func success(data object, summary string, files ...string) result {
	data["status"] = statusSuccess
	r := result{Data: data, StructuredContent: widget.Content{widget.Text{Text: summary}}}
	for _, file := range files {
		if workspace.Servable(file) {
			r.Files = append(r.Files, executor.File{Path: file})
		}
	}
	return r
}
