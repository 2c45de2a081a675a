package main_test

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

// Each turn sends the images again. Eight would pass the cap if each kept its copy.
var imageTurns = flag.Int("image-turns", 8, "the turns that follow a message with 50 MB of images")

// survives expects a server that still answers, and whose resident memory was never above the cap.
func survives(t *testing.T, server *arenabin.Process, capMB int) {
	t.Helper()
	wantStatus(t, http.StatusOK, http.MethodGet, server.URL+"/health", "", "")
	var peakKB int
	_, line, _ := strings.Cut(read(t, "/proc", strconv.Itoa(server.PID())+"/status"), "VmHWM:")
	if _, err := fmt.Sscan(line, &peakKB); err != nil {
		t.Fatal(err)
	}
	t.Logf("the peak was %d MB", peakKB>>10)
	if peakKB>>10 > capMB {
		t.Errorf("that is above %d MB", capMB)
	}
}

// turn sends a message that cites these uploads, and returns the events of its turn.
func (c chat) turn(text string, paths ...string) string {
	c.t.Helper()
	parts := []args{{"type": "text", "text": text}}
	for _, path := range paths {
		parts = append(parts, args{"type": "file", "path": path})
	}
	base := c.server.URL + "/ai-proxy/realtime/v1/sessions/" + c.SessionID
	status, reply := exchange(c.t, http.MethodPost, base+"/in/append", c.PublicAccessToken,
		encode(args{"kind": "message", "payload": args{"message": args{"parts": parts}}}))
	if status != http.StatusAccepted {
		c.t.Fatalf("the message got %d: %s", status, reply)
	}
	after := decode[struct{ AfterEventID string }](c.t, reply).AfterEventID
	stream := send(c.t, http.MethodGet, base+"/out?messages=false", c.PublicAccessToken, "", "Last-Event-ID", after)
	defer stream.Body.Close()
	var events strings.Builder
	for lines := bufio.NewReader(stream.Body); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			c.t.Fatalf("%v after %.2000s", err, events.String())
		}
		if events.WriteString(line); strings.Contains(line, `"type":"trigger:turn-complete"`) {
			return events.String()
		}
	}
}

func TestPathOfTwoSlashesIsNotFound(t *testing.T) {
	server := arenabin.New(t).Serve()
	for _, path := range []string{"//", "///", "//?a", "//health", "//:", "//["} {
		if status, reply := exchange(t, http.MethodGet, server.URL+path, "", ""); status != http.StatusNotFound || !strings.Contains(reply, `"not_found"`) {
			t.Errorf("GET %s got %d: %.200s", path, status, reply)
		}
	}
	survives(t, server, 100)
}

func TestCommandThatPrints600MBIsCut(t *testing.T) {
	command := "echo first; yes 'a line of a very long log' | head -c 600000000; echo last"
	arena, llm := scripted(t, arenatest.Call("bash", args{"command": command, "timeout": 100}), arenatest.Say("Done."))
	server := serveConfined(t, arena)
	events := createChat(t, server, "").turn("Run it.")
	messages := lastRequest(llm).Messages
	result := messages[len(messages)-1].Content
	contains(t, result, `first\n`, `last\n`, `"stdout_truncated":true`)
	if len(result) > 25_000 || len(events) > 2<<20 {
		t.Errorf("the model got %d bytes, and the client %d", len(result), len(events))
	}
	survives(t, server, 100)
}

func TestArgumentsNested20000DeepAreRefused(t *testing.T) {
	const depth, refusal = 20_000, "128"
	for _, nested := range []string{
		strings.Repeat("[", depth) + strings.Repeat("]", depth),
		strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth),
	} {
		arguments := `{"path":` + nested + `}`
		arena, llm := scripted(t, arenatest.Call("read_file", arguments), arenatest.Say("Too deep."), arenatest.Say("Still here."))
		server := arena.Serve()
		session := createChat(t, server, "")
		contains(t, session.turn("Read it."), "Too deep.")
		messages := lastRequest(llm).Messages
		contains(t, messages[len(messages)-1].Content, `"status":"error"`, refusal)
		contains(t, session.request(http.MethodPost, "/calls", `{"name":"read_file","params":`+arguments+`}`), `"code":"limit"`, refusal)
		survives(t, server, 100)

		server.Stop(os.Interrupt) // the log that holds the call must be readable
		session.server = arena.Serve()
		contains(t, session.request(http.MethodGet, "/messages", ""), "Too deep.")
		contains(t, session.turn("And now?"), "Still here.")
	}
}

// forgetfulModel answers every request alike, and keeps only the size of the last.
func forgetfulModel(t *testing.T) (url string, lastBytes *atomic.Int64) {
	lastBytes = new(atomic.Int64)
	llm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body) // a short count fails the test
		lastBytes.Store(size)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Seen."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	t.Cleanup(llm.Close)
	return llm.URL, lastBytes
}

func TestTurnsAfter50MBOfImagesStayBounded(t *testing.T) {
	const imageBytes = 10 << 20
	url, lastBytes := forgetfulModel(t)
	server := arenabin.New(t, "ARENA_MODEL=openai/test", "ARENA_API_BASE="+url).Serve()
	session := createChat(t, server, "")
	var paths []string
	for _, letter := range []string{"a", "b", "c", "d", "e"} {
		image := "\x89PNG\r\n\x1a\n" + strings.Repeat(letter, imageBytes-8)
		reply := session.request(http.MethodPost, "/uploads", image, "X-File-Name", letter+".png")
		paths = append(paths, decode[struct{ Attachment struct{ Path string } }](t, reply).Attachment.Path)
	}
	contains(t, session.turn("Look.", paths...), "Seen.")
	for range *imageTurns {
		if events := session.turn("Again."); !strings.Contains(events, "Seen.") || len(events) > 10_000 {
			t.Fatalf("the turn has %d bytes of events: %.2000s", len(events), events)
		}
	}
	if size := lastBytes.Load(); size < 5*imageBytes*4/3 || size > 80<<20 {
		t.Errorf("the last request has %d bytes: want each image once", size)
	}
	survives(t, server, 600)
}
