package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/client"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

var (
	say, call = arenatest.Say, arenatest.Call
	hello     = client.Message{Text: "Hello"}
	write     = call("write_file", `{"path":"a b/#1.txt","content":"written"}`)
	question  = call("ask_user", `{"questions":[{"id":"q","question":"Which?","options":[{"id":"a","label":"A"},{"id":"b","label":"B"}]}]}`)
)

func download(s *site, session *client.Session, path string) string {
	file := must(session.Download(s.ctx, path))
	defer file.Close()
	return string(must(io.ReadAll(file)))
}

func TestATurnWithFilesAQuestionAndAnApprovalAcrossARestart(t *testing.T) {
	s := newSite(t, say("First this.").Then(question), write, say("Do", "ne."))
	session := s.session()
	file := must(session.Upload(s.ctx, "année 1.csv", strings.NewReader("a,b")))
	want(t, download(s, session, file.Path), "a,b")

	message, asked := client.Message{ID: "m", Text: "Go", Attachments: []client.Attachment{file}}, 0
	answer := func(_ context.Context, request client.Request) ([]client.Answer, error) {
		asked++
		s.restart()
		if request.Approval != nil {
			return client.Verdict(request.ToolName == "write_file"), nil
		}
		return []client.Answer{{QuestionID: request.Questions[0].ID, OptionID: request.Questions[0].Options[1].ID}}, nil
	}
	want(t, must(session.Run(s.ctx, message, answer)), "Done.")
	want(t, download(s, session, "/home/user/a b/#1.txt"), "written")
	history := must(session.History(s.ctx))
	want(t, strings.Contains(string(history[1]), file.Name) && strings.Contains(string(history[3]), `\"b\"`), true)

	again := s.client(client.Options{}).Resume(session.Credentials())
	want(t, must(again.Run(s.ctx, message, answer)), "Done.")
	want(t, asked, 2)
}

// cut ends a body early, as a lost connection does.
type cut struct {
	io.Reader
	io.Closer
}

func TestAStreamLosesAndRepeatsNothingOnABadLine(t *testing.T) {
	s := newSite(t, arenatest.Think("Hm.").Then(say("Reading."), call("read_file", `{"path":"absent"}`)), say("Not ", "there."))
	var streams, sends int64
	session := s.sessionThrough(func(r *http.Request) (*http.Response, error) {
		response, err := http.DefaultTransport.RoundTrip(r)
		if err == nil && strings.HasSuffix(r.URL.Path, "/out") {
			streams++
			response.Body = cut{io.LimitReader(response.Body, 200+37*streams), response.Body}
		} else if err == nil && strings.HasSuffix(r.URL.Path, "/append") {
			if sends++; sends == 1 {
				return nil, errors.Join(io.ErrUnexpectedEOF, response.Body.Close())
			}
		}
		return response, err
	})
	collect := func(events iter.Seq2[client.Event, error]) (all string) {
		for event, err := range events {
			if all += must(event, err).ID + string(event.Raw) + "\n"; event.Type == "trigger:turn-complete" {
				break
			}
		}
		return all
	}
	got := collect(session.Stream(s.ctx, hello))
	want(t, got, collect(s.client(client.Options{}).Resume(session.Credentials()).Events(s.ctx, "")))
	want(t, streams > 3 && sends == 2, true)
}

func TestARestartEndsARunningTurnAndAnOutageEndsTheStream(t *testing.T) {
	s := newSite(t, say("Half").Then(arenatest.Hang()), say("It is red").Then(arenatest.Cut()), say("It is blue."))
	session := s.session()
	var last error
	for event, err := range session.Stream(s.ctx, hello) {
		if last = err; event.Type == "text-delta" {
			s.restart()
		}
	}
	wantError(t, last, arenaerr.Interrupted)
	want(t, must(session.Run(s.ctx, hello, nil)), "It is blue.")

	s.stop()
	for _, err := range s.client(client.Options{ReconnectFor: time.Millisecond}).Resume(session.Credentials()).Events(s.ctx, "") {
		last = err
	}
	want(t, strings.Contains(last.Error(), s.address), true)
}

func TestCancelling(t *testing.T) {
	s := newSite(t, say("One").Then(arenatest.Hang()), question, question, say("Free."))
	session := s.session()
	var last error
	for event, err := range session.Stream(s.ctx, hello) {
		if last = err; event.Type == "text-delta" {
			_, err := session.Send(s.ctx, hello)
			wantError(t, err, arenaerr.Busy)
			want(t, must(session.Cancel(s.ctx)), true)
		}
	}
	wantError(t, last, arenaerr.Cancelled)

	_, err := session.Run(s.ctx, hello, func(context.Context, client.Request) ([]client.Answer, error) { return nil, io.EOF })
	wantError(t, err, io.EOF)
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	_, err = session.Run(ctx, hello, func(context.Context, client.Request) ([]client.Answer, error) {
		cancel()
		return nil, nil
	})
	wantError(t, err, context.Canceled)
	want(t, must(session.Cancel(s.ctx)), false)
	want(t, must(session.Run(s.ctx, hello, nil)), "Free.")
}

func TestParallelCallsRefreshOnce(t *testing.T) {
	s := newSite(t)
	first := s.session().Credentials()
	// The clock cannot be moved an hour on, so the token is spoilt on its way to every route but the refresh.
	expiring := roundTripper(func(r *http.Request) (*http.Response, error) {
		if r.Header.Get("Authorization") == "Bearer "+first.Token && !strings.HasSuffix(r.URL.Path, "trigger-token") {
			r = r.Clone(r.Context())
			r.Header.Set("Authorization", "Bearer spoilt")
		}
		return http.DefaultTransport.RoundTrip(r)
	})
	var told atomic.Int32
	session := s.client(client.Options{HTTPClient: &http.Client{Transport: expiring}, OnCredentials: func(client.Credentials) { told.Add(1) }}).Resume(first)
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() { must(session.Upload(s.ctx, fmt.Sprint(i), strings.NewReader("sent twice"))) })
	}
	group.Wait()
	want(t, download(s, session, "uploads/3"), "sent twice")
	want(t, told.Load(), 1)
	second := session.Credentials()
	wantError(t, session.Refresh(s.ctx), nil)
	want(t, session.Credentials().Token != second.Token && second.Expires.After(time.Now()), true)
}

func TestManagingSessionsAndRefusals(t *testing.T) {
	s := newSite(t)
	arena, session := s.client(client.Options{}), s.session()
	wantError(t, must(arena.Open(s.ctx, session.ID())).Rename(s.ctx, "Plans"), nil)
	var titles string
	for listing, err := range arena.List(s.ctx) {
		titles += must(listing, err).Title
	}
	want(t, titles, "Plans")

	_, err := client.New("localhost:3000", client.Options{})
	wantError(t, err, arenaerr.Configuration)
	_, err = s.client(client.Options{APIToken: "wrong"}).Create(s.ctx, client.SessionOptions{})
	wantError(t, err, arenaerr.Unauthenticated)
	_, err = arena.Resume(client.Credentials{SessionID: session.ID(), Token: "wrong"}).Run(s.ctx, hello, nil)
	wantError(t, err, arenaerr.Unauthenticated)
	_, err = session.Run(s.ctx, client.Message{Text: " "}, nil)
	wantError(t, err, arenaerr.Validation)
	_, err = session.Upload(s.ctx, "large", strings.NewReader(strings.Repeat("x", 20<<20+1)))
	wantError(t, err, arenaerr.Limit)
	_, err = session.Download(s.ctx, "absent")
	wantError(t, err, arenaerr.NotFound)

	wantError(t, session.Delete(s.ctx), nil)
	for _, err = range session.Events(s.ctx, "") {
		wantError(t, err, arenaerr.NotFound)
	}
}

func TestAWatcherHasWhatTheServerHas(t *testing.T) {
	s := newSite(t, call("show_widget", `{"widgetId":"t","widgetType":"table","props":{"columns":[{"key":"n"}],"rows":[{"n":1}]}}`), say("One."),
		call("patch_widget", `{"widgetId":"t","patch":[{"op":"add","path":"/rows/-","value":{"n":2}}]}`), say("Two."))
	session := s.session()
	table := session.Widget("t")
	steps := []func(){
		func() { must(session.Run(s.ctx, hello, nil)) },
		func() { s.restart(); must(session.Run(s.ctx, hello, nil)) },
		func() { want(t, must(table.SetState(s.ctx, 2, map[string]string{"filter": "2"})), 3) },
		func() { want(t, must(table.SetContext(s.ctx, "row 2")), 4) },
		func() {
			_, err := table.SetState(s.ctx, 2, map[string]string{})
			wantError(t, err, arenaerr.Conflict)
			_, err = table.Call(s.ctx, "read_file", map[string]string{"path": "a"})
			wantError(t, err, arenaerr.Denied)
			wantError(t, table.Unmount(s.ctx), nil)
		},
	}
	var seen []int
	for mounted, err := range session.WatchWidgets(s.ctx) {
		want(t, string(must(json.Marshal(must(mounted, err)))), string(must(json.Marshal(must(session.Widgets(s.ctx))))))
		if seen = append(seen, len(mounted)); len(seen) > len(steps) {
			break
		}
		steps[len(seen)-1]()
	}
	want(t, fmt.Sprint(seen), "[0 1 1 1 1 0]")
}

func TestACallWaitsForItsApproval(t *testing.T) {
	s := newSite(t)
	session := s.session()
	done := make(chan error)
	go func() {
		_, err := session.Call(s.ctx, "write_file", map[string]string{"path": "a", "content": "written"})
		done <- err
	}()
	for event, err := range session.Events(s.ctx, "") {
		if must(event, err).Type == "data-user-input-request" {
			break
		}
	}
	wantError(t, session.Answer(s.ctx, must(session.Requests(s.ctx))[0].ID, client.Verdict(true)), nil)
	wantError(t, <-done, nil)
	want(t, strings.Contains(string(must(session.Call(s.ctx, "read_file", map[string]string{"path": "a"}))), "written"), true)
	_, err := session.Call(s.ctx, "read_file", nil)
	wantError(t, err, arenaerr.Validation)
}

func TestItLinksNothingOfTheServer(t *testing.T) {
	arenabin.Require(t, "go")
	modules := must(exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}").Output())
	for linked := range strings.FieldsSeq(string(modules)) {
		if !strings.HasSuffix(linked, "/arena/errors") && !strings.HasSuffix(linked, "/server/client") && !strings.Contains(linked, "/json-patch/") {
			t.Errorf("the client links %s", linked)
		}
	}
}

func TestTheManualShowsTheExample(t *testing.T) {
	_, shown, _ := strings.Cut(string(must(os.ReadFile("../../docs/go-client.md"))), "```go\n")
	shown, _, _ = strings.Cut(shown, "```")
	example := strings.ReplaceAll(string(must(os.ReadFile("example_test.go"))), "\n\t", "\n")
	want(t, shown != "" && strings.Contains(example, shown), true)
}
