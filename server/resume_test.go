package server_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
)

// drawTurn draws the replies of a turn: some steps with calls, and an end.
func drawTurn(t *rapid.T) (script []arenatest.Reply) {
	words := rapid.SliceOfN(rapid.StringN(1, 6, -1), 1, 5)
	calls := rapid.SampledFrom([]arenatest.Reply{
		arenatest.Call("write_file", `{"path":"a.txt","content":"a"}`), arenatest.Call("present_file", `{"path":"a.txt"}`),
		arenatest.Call("read_file", `{"path":"a.txt"}`), arenatest.Call("show_widget", table("1")), arenatest.Call("read_file", "[1,\n2]"),
	})
	for range rapid.IntRange(0, 2).Draw(t, "steps") {
		script = append(script, arenatest.Think(words.Draw(t, "reasoning")...).Then(rapid.SliceOfN(calls, 1, 2).Draw(t, "calls")...))
	}
	if rapid.Bool().Draw(t, "broken") {
		script = append(script, arenatest.Say(words.Draw(t, "lost text")...).Then(arenatest.Cut()))
	}
	return append(script, rapid.SampledFrom([]arenatest.Reply{arenatest.Say(words.Draw(t, "text")...), arenatest.Status(400, "no")}).Draw(t, "end"))
}

func TestAnyCursorResumesWithTheLiveFrames(t *testing.T) {
	s := newSite(t)
	rapid.Check(t, func(t *rapid.T) {
		c := s.open()
		first := c.listenAt(t, "out", "0")
		defer first.Close()
		var live events
		for turn := range rapid.IntRange(1, 2).Draw(t, "turns") {
			s.script.Script(drawTurn(t)...)
			c.send(fmt.Sprint("turn ", turn)).is(t, 202)
			live = append(live, first.until(complete)...)
		}
		c.call("GET", "messages", "").is(t, 200, "lastEventId", live.last().cursor())

		// A cursor is the id of an event, or falls into a hole beside one.
		cursor := min(live.last().ID, rapid.SampledFrom(live).Draw(t, "event").ID+rapid.SampledFrom([]int64{0, 0, 0, -1, 1, 500}).Draw(t, "offset"))
		newest := live.named("data-messages").last()
		want := slices.DeleteFunc(live, func(e event) bool { return e.ID <= cursor || e.name() == "data-messages" && e != newest })
		second := c.listenAt(t, "out", strconv.FormatInt(cursor, 10))
		defer second.Close()

		// One more turn shows that the replay joins the live events, with nothing between.
		s.script.Script(arenatest.Say("End."))
		c.send("last").is(t, 202)
		want = append(want, first.until(complete)...)
		var got events
		for len(got) == 0 || got.last().ID < want.last().ID {
			got = append(got, second.next())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("after %d (-live +resumed):\n%s", cursor, diff)
		}
	})
}

func TestCursorsOutsideTheLogGetLiveEvents(t *testing.T) {
	c := newSite(t).open()
	c.script.Otherwise(arenatest.Say("Hi."))
	all := c.listen("")
	c.send("old").is(t, 202)
	all.until(complete)
	for _, cursor := range []string{"900000", "9223372036854775807", strings.Repeat("9", 30), "abc", "1.5"} {
		live := c.listen(cursor)
		c.send("after "+cursor).is(t, 202)
		if got, want := live.until(complete), all.until(complete); !slices.Equal(got, want) {
			t.Errorf("after %q came %v, want %v", cursor, got, want)
		}
	}
	has(t, c.listen("-5").next().Data, "messageId", "old")
}

func TestAClientMayGoWithoutTheHistory(t *testing.T) {
	c := newSite(t).open()
	c.script.Script(arenatest.Say("Hi."))
	full, lean := c.listen("0"), c.listenAt(t, "out?messages=false", "0")
	c.send("go").is(t, 202)
	want := slices.DeleteFunc(full.until(complete), func(e event) bool { return e.name() == "data-messages" })
	if got := lean.until(complete); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRestart(t *testing.T) {
	c := newSite(t, askBeforeWriting).open()
	c.script.Script(arenatest.Call("show_widget", table("7")), arenatest.Call("write_file", `{"path":"a.txt","content":"once"}`), arenatest.Say("Done."))
	live := c.listen("0")
	c.send("go").is(t, 202)
	before := live.until("[waiting-for-input]")
	c.restart()
	if rest, err := live.block(); rest != "" || !errors.Is(err, io.EOF) {
		t.Fatalf("a waiting turn's stream ends with %q, %v", rest, err)
	}

	if diff := cmp.Diff(before, c.listen("0").until("[waiting-for-input]")); diff != "" {
		t.Errorf("the replay differs (-before +after):\n%s", diff)
	}
	c.call("GET", "messages", "").is(t, 200, "activePrompt", "go", "lastEventId", "0", "messages.#", "5")
	c.call("GET", "widgets", "").is(t, 200, "widgets.#", "1", "widgets.0.widgetId", "sales", "widgets.0.revision", "1",
		"widgets.0.props.rows.0.n", "7", "lastEventId", before.last().cursor())
	live = c.listen(before.last().cursor())
	c.answer(before.join("data-user-input-request", "data.requestId"), `[{"questionId":"approval","optionId":"allow"}]`).is(t, 202)
	live.until(complete).are(t, "data-user-input-submitted tool-output-available data-workspace [tool-complete]"+textStep+ending)
	if got := c.call("GET", "workspace/a.txt", "").is(t, 200).body; got != "once" {
		t.Errorf("the file holds %q", got)
	}
}

func TestCallsOutsideATurnShowOnlyWidgetsAndRequests(t *testing.T) {
	c := newSite(t, askBeforeWriting).open()
	c.call("GET", "widgets", "").is(t, 200, "widgets", "[]", "lastEventId", "0")
	live, session := c.listen("0"), must(c.host.Open(t.Context(), c.id))
	session.Call(t.Context(), runtime.Call{Name: "show_widget", Params: json.RawMessage(table("1"))})
	mount, ended := live.next(), live.next()
	c.call("GET", "messages", "").is(t, 200, "lastEventId", ended.cursor())
	session.Call(t.Context(), runtime.Call{Name: "write_file", Params: json.RawMessage(`{"path":"a","content":""}`)})
	request := live.next()
	c.answer(request.get("data.requestId"), `[{"questionId":"approval","optionId":"deny"}]`).is(t, 202)
	events{mount, ended, request, live.next()}.are(t, "data-widget-mount data-call-complete data-user-input-request data-user-input-submitted")
	has(t, request.Data, "data.origin.kind", "host")
}

func TestAQuietStreamHasHeartbeatsAndOutlivesItsToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newSite(t, inMemory).open()
		live, began := c.listen("0"), time.Now()
		for name, want := range map[string]string{
			"Content-Type": "text/event-stream; charset=utf-8", "Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no",
		} {
			if got := live.header.Get(name); got != want {
				t.Errorf("%s is %q", name, got)
			}
		}
		for beat := range time.Duration(250) {
			if block, err := live.block(); block != ": heartbeat\n\n" || time.Since(began) != (beat+1)*15*time.Second {
				t.Fatalf("after %s came %q, %v", time.Since(began), block, err)
			}
		}
		c.with(c.refresh().get("token")).send("go").is(t, 202)
		has(t, live.until(complete).last().Data, "status", "success")
	})
}

func TestAStalledReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newSite(t, inMemory).open()
		slow, gone, reader := c.listen("0"), c.listen("0"), c.listen("0")
		c.send("go").is(t, 202)
		want := reader.until(complete)

		time.Sleep(4 * time.Minute)
		if got := slow.until(complete); !slices.Equal(got, want) {
			t.Errorf("after a pause came %v, want %v", got, want)
		}
		time.Sleep(2 * time.Minute)
		if _, err := io.Copy(io.Discard, gone.lines); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a reader that took nothing for six minutes ends with %v", err)
		}
	})
}

func TestSlowRequestsAreDropped(t *testing.T) {
	for name, start := range map[string]string{
		"headers": "GET /health HTTP/1.1\r\nHost: local",
		"body":    "POST " + createPath + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\n{",
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				conn := must(newSite(t, inMemory).pipes.dial(t.Context(), "", ""))
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(11 * time.Minute))
				must(io.WriteString(conn, start))
				if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
					t.Error("the connection is still open")
				}
			})
		})
	}
}

func TestAWidgetsStateChangeAndUnmountReachTheStream(t *testing.T) {
	c := newSite(t).open()
	live, session := c.listen("0"), must(c.host.Open(t.Context(), c.id))
	session.Call(t.Context(), runtime.Call{Name: "show_widget", Params: json.RawMessage(table("1"))})
	live.until("data-call-complete")
	must(session.Widget("sales").SetState(t.Context(), 1, json.RawMessage(`{"filter":"a"}`)))
	has(t, live.next().Data, "type", "data-widget-update", "data.revision", "2", "data.patch.0.path", "/state", "data.patch.0.value.filter", "a", "data.props", "")
	c.call("GET", "widgets", "").is(t, 200, "widgets.0.state.filter", "a", "widgets.0.props.rows.0.n", "1")

	if err := session.Widget("sales").Unmount(t.Context(), "closed"); err != nil {
		t.Fatal(err)
	}
	gone := live.next()
	has(t, gone.Data, "type", "data-widget-unmount", "data", `{"widgetId":"sales","revision":3,"reason":"closed"}`)
	c.call("GET", "widgets", "").is(t, 200, "widgets", "[]", "lastEventId", gone.cursor())
}
