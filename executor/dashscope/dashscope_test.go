package dashscope_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/dashscope"
	"github.com/arena/arena/executor/fetch"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
)

const (
	searchPath = "/api/v1/services/aigc/text-generation/generation"
	findPath   = "/compatible-mode/v1/responses"
	imagePath  = "/api/v1/services/aigc/image-generation/generation"
	speechPath = "/api/v1/services/audio/tts/SpeechSynthesizer"
	taskPath   = "/api/v1/tasks/t1"
	key        = "sk-test-key"
)

func ExampleTools() {
	for _, key := range []string{"", "sk-example"} {
		variables := map[string]string{"DASHSCOPE_API_KEY": key} // or os.Getenv
		tools, err := dashscope.Tools(dashscope.Options{Getenv: func(name string) string { return variables[name] }})
		fmt.Println(len(tools), err)
	}
	// Output:
	// 0 <nil>
	// 4 <nil>
}

// account is the tools, with one loopback server for the API and for every download.
type account struct {
	*runtime.Runtime
	t   *testing.T
	dir string

	mu       sync.Mutex
	replies  map[string][]string // by path, in turn; the last one stays
	status   int
	requests map[string]string
}

func newAccount(t *testing.T, replies map[string][]string) *account {
	a := &account{t: t, dir: t.TempDir(), replies: replies, status: http.StatusOK, requests: map[string]string{}}
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	w, err := workspace.New(a.dir, workspace.Options{})
	check(t, err)
	variables := map[string]string{
		"DASHSCOPE_API_KEY": key, "DASHSCOPE_BASE_URL": server.URL + "/compatible-mode/v1/",
		"DASHSCOPE_TASK_POLL_INTERVAL_MS": "1", "DASHSCOPE_TASK_TIMEOUT_MS": "1000",
	}
	tools, err := dashscope.Tools(dashscope.Options{Getenv: func(name string) string { return variables[name] }, Workspace: w, Downloads: fetch.Options{
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("8.8.8.8")}, nil // never dialled
		},
		Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
		},
	}})
	check(t, err)
	mux, err := executor.NewMux(tools...)
	check(t, err)
	a.Runtime, err = runtime.New(runtime.Options{ToolExecutor: mux})
	check(t, err)
	return a
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if isDownload := r.Host == "cdn.example"; isDownload == (r.Header.Get("Authorization") == "Bearer "+key) {
		a.t.Errorf("%s%s has the authorization %q", r.Host, r.URL, r.Header.Get("Authorization"))
	}
	if (r.URL.Path == imagePath) != (r.Header.Get("X-Dashscope-Async") == "enable") {
		a.t.Errorf("%s has the headers %v", r.URL, r.Header)
	}
	body, _ := io.ReadAll(r.Body)
	a.requests[r.URL.Path] = string(body)
	queue := a.replies[r.URL.Path]
	if len(queue) == 0 {
		http.NotFound(w, r)
		return
	}
	a.replies[r.URL.Path] = queue[min(1, len(queue)-1):]
	w.WriteHeader(a.status)
	fmt.Fprint(w, queue[0])
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (a *account) same(got, want string) {
	a.t.Helper()
	var values [2]any
	check(a.t, errors.Join(json.Unmarshal([]byte(want), &values[0]), json.Unmarshal([]byte(got), &values[1])))
	if diff := cmp.Diff(values[0], values[1]); diff != "" {
		a.t.Errorf("(-want +got):\n%s", diff)
	}
}

func (a *account) gives(tool, arguments, want string) {
	a.t.Helper()
	result := a.ExecuteTool(a.t.Context(), tool, json.RawMessage(arguments))
	check(a.t, result.Err())
	a.same(string(result.Data), want)
}

func (a *account) refuses(tool, arguments string, code arenaerr.Code, words string) {
	a.t.Helper()
	err := a.ExecuteTool(a.t.Context(), tool, json.RawMessage(arguments)).Err()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), key) {
		a.t.Errorf("%s %s: got %v, want code %s and %q", tool, arguments, err, code, words)
	}
}

func (a *account) holds(name, start string) {
	a.t.Helper()
	if content, err := os.ReadFile(filepath.Join(a.dir, name)); err != nil || !strings.HasPrefix(string(content), start) {
		a.t.Errorf("%s holds %.20q, %v", name, content, err)
	}
}

func picture() string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, 2, 2)))
	return out.String()
}

func TestWebSearch(t *testing.T) {
	a := newAccount(t, map[string][]string{searchPath: {`{"output": {"search_info": {"search_results": [
		{"index": 1, "url": "u1", "title": "A", "content": "c"}, {"title": "no address"}, {"index": 3, "url": "u3", "title": "B", "snippet": "s"},
		{"url": "u4"}, {"url": "u5"}]}}}`}})
	a.gives("web_search", `{"query": "pears", "depth": "1"}`, `{"status": "success", "results": [{"id": 1, "url": "u1", "title": "A", "description": "c"},
		{"id": 3, "url": "u3", "title": "B", "description": "s"}, {"id": 4, "url": "u4", "title": "", "description": ""}]}`)
	a.same(a.requests[searchPath], `{"model": "qwen-plus", "input": {"messages": [{"role": "user", "content": "pears"}]},
		"parameters": {"enable_search": true, "result_format": "message", "search_options": {"forced_search": true, "enable_source": true,
		"enable_citation": true, "citation_format": "[<number>]", "search_strategy": "turbo"}}}`)
}

func TestImageSearchSavesOnlyPublicPictures(t *testing.T) {
	found := `[{"url": "http://cdn.example/page"}, {"url": "http://10.0.0.1/a"}, {"url": "http://cdn.example/huge"},
		{"title": "Pear", "image_url": "http://cdn.example/a", "thumbnail_url": "small"}, {"url": "http://cdn.example/a"}]`
	asText, _ := json.Marshal(found)
	for _, output := range []string{found, string(asText)} {
		a := newAccount(t, map[string][]string{
			findPath: {`{"output": [{"type": "reasoning"}, {"type": "web_search_image_call", "output": ` + output + `}]}`},
			"/page":  {"<html>"}, "/a": {picture()}, "/huge": {picture() + strings.Repeat("x", 4<<20)},
		})
		a.gives("image_search", `{"query": "../Red Pears!", "count": 1}`, `{"status": "success", "results": [
			{"title": "Pear", "file_path": "image-search/red-pears-1.png", "source_url": "http://cdn.example/a", "thumbnail_url": "small"}]}`)
		a.same(a.requests[findPath], `{"model": "qwen3.7-plus", "input": "../Red Pears!", "tools": [{"type": "web_search_image"}]}`)
		a.holds("image-search/red-pears-1.png", picture())
	}
}

func drawing(t *testing.T, polls ...string) *account {
	return newAccount(t, map[string][]string{imagePath: {`{"output": {"task_id": "t1"}}`}, taskPath: polls, "/a": {picture()}})
}

const running = `{"output": {"task_status": "RUNNING"}}`

func TestGenerateImage(t *testing.T) {
	a := drawing(t, running,
		`{"output": {"task_status": "SUCCEEDED", "choices": [{"message": {"content": [{"text": "x"}, {"image": "http://cdn.example/a"}]}}]}}`,
		`{"output": {"task_status": "SUCCEEDED", "results": [{"url": "http://cdn.example/a"}]}}`)
	a.gives("generate_image", `{"file_path": "art/a.png", "prompt": "a pear"}`, `{"status": "success", "file_path": "art/a.png"}`)
	a.same(a.requests[imagePath], `{"model": "wan2.7-image-pro", "input": {"messages": [{"role": "user", "content": [{"text": "a pear"}]}]},
		"parameters": {"size": "2K", "n": 1, "watermark": false, "thinking_mode": true}}`)
	a.holds("art/a.png", picture())

	a.gives("generate_image", `{"file_path": "b.JPG", "prompt": "red", "images": ["art/a.png"]}`, `{"status": "success", "file_path": "b.JPG"}`)
	a.same(a.requests[imagePath], `{"model": "wan2.7-image-pro", "input": {"messages": [{"role": "user", "content": [
		{"image": "data:image/png;base64,`+base64.StdEncoding.EncodeToString([]byte(picture()))+`"}, {"text": "red"}]}]},
		"parameters": {"size": "2K", "n": 1, "watermark": false}}`)
	a.holds("b.JPG", "\xff\xd8")
}

func TestATaskThatFailsOrNeverEnds(t *testing.T) {
	const order = `{"file_path": "a.png", "prompt": "x"}`
	drawing(t, `{"output": {"task_status": "FAILED", "message": "not allowed"}}`).refuses("generate_image", order, arenaerr.Execution, "FAILED: not allowed")
	drawing(t, running).refuses("generate_image", order, arenaerr.Timeout, "DASHSCOPE_TASK_TIMEOUT_MS")
}

func TestGenerateSpeech(t *testing.T) {
	a := newAccount(t, map[string][]string{speechPath: {`{"output": {"audio": {"url": "http://cdn.example/a"}}}`}, "/a": {"RIFF"}})
	for arguments, input := range map[string]string{
		`"language": "en-US"`: `"voice": "loongeva_v3.6", "language_hints": ["en"]`,
		`"language": "EN_gb", "voice_identity": {"gender": "masculine", "index": 3}`: `"voice": "longjielidou_v3.6", "language_hints": ["en"]`,
		`"language": "sv"`: `"voice": "longanhuan_v3.6"`,
	} {
		a.gives("generate_speech", `{"file_path": "a.wav", "text": "Hi", `+arguments+`}`, `{"status": "success", "file_path": "a.wav"}`)
		a.same(a.requests[speechPath], `{"model": "qwen-audio-3.0-tts-flash", "input": {"text": "Hi", "format": "wav", "sample_rate": 24000, `+input+`}}`)
		a.holds("a.wav", "RIFF")
	}
}

func TestABadOrderCostsNothing(t *testing.T) {
	a := newAccount(t, nil)
	check(t, os.WriteFile(filepath.Join(a.dir, "notes.png"), []byte("private"), 0o600))
	a.refuses("generate_image", `{"file_path": "a.gif", "prompt": "x"}`, arenaerr.Validation, ".png")
	a.refuses("generate_image", `{"file_path": "a.png", "prompt": "x", "images": ["notes.png"]}`, arenaerr.Validation, "notes.png is not")
	a.refuses("generate_speech", `{"file_path": "../a.mp3", "text": "x", "language": "en"}`, arenaerr.Denied, "outside the workspace")
	if len(a.requests) > 0 {
		t.Errorf("sent %v", a.requests)
	}
}

func TestARefusalSaysWhyWithoutTheKey(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		code   arenaerr.Code
		words  string
	}{
		{401, `{"code": "InvalidApiKey", "message": "bad ` + key + `"}`, arenaerr.Unauthenticated, "DASHSCOPE_API_KEY"},
		{429, `{"error": {"message": "slow down"}}`, arenaerr.RateLimited, "slow down"},
		{200, `{"code": "Arrearage", "message": "pay first"}`, arenaerr.Execution, "Arrearage pay first"},
		{200, `<html>`, arenaerr.Execution, "not JSON"},
	} {
		a := newAccount(t, map[string][]string{searchPath: {c.body}})
		a.status = c.status
		a.refuses("web_search", `{"query": "x", "depth": "2"}`, c.code, c.words)
	}
}
