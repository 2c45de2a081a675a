package server_test

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	arenatest "github.com/arena/arena/testing"
)

const daemonWrite = `{"path":"a.txt","content":"a"}`

func countsFrom(t reporter, first int, events []string) {
	t.Helper()
	for i, event := range events {
		if id := int(gjson.Get(event, "id").Int()); id != first+i {
			t.Fatalf("event %d has the id %d: %.300s", first+i, id, event)
		}
	}
}

func TestDaemonStreamOnTheWire(t *testing.T) {
	d := newSite(t).daemonSession(`{}`)
	d.script.Script(arenatest.Say("Hi."))
	d.turn("hello", "turn_complete")

	stream := d.listen("Last-Event-ID", "0")
	defer stream.Body.Close()
	opening := string(must(bufio.NewReader(stream.Body).Peek(53)))
	if want := "retry: 3000\n\nid: 1\nevent: session_update\ndata: {\"id\":"; opening != want {
		t.Errorf("the stream opens with %q", opening)
	}
	epoch, all := stream.Header.Get("X-Qwen-Event-Epoch"), d.replay(t, "0")
	head := strconv.Itoa(len(all))

	for _, headers := range [][]string{{"Last-Event-ID", "999"}, {"Last-Event-ID", "99999999999999999999"}, {"Last-Event-ID", "1", "X-Qwen-Event-Epoch", "other"}} {
		events := d.eventsUntil(t, "replay_complete", headers...)
		has(t, events[0], "type", "state_resync_required", "id", "", "data.reason", "epoch_reset", "data.earliestAvailableId", "1")
		has(t, events[len(events)-1], "id", "", "data.replayedCount", head, "data.lastReplayedEventId", head, "data.lastEventId", head)
		if !slices.Equal(events[1:len(events)-1], all) {
			t.Errorf("with %v it got %s", headers, events)
		}
	}
	d.restart()
	has(t, d.eventsUntil(t, "replay_complete", "Last-Event-ID", head, "X-Qwen-Event-Epoch", epoch)[0], "data", `{"replayedCount":0}`)

	for _, cursor := range []string{"", "-1", "1x"} {
		live := d.listen("Last-Event-ID", cursor)
		d.ask("POST", "model", `{"modelId":"scripted"}`).is(t, 200)
		if events := live.until(t, "model_switched"); len(events) != 1 {
			t.Errorf("the cursor %q got %s", cursor, events)
		}
		live.Body.Close()
	}
}

func TestDaemonLimitsItsSubscribers(t *testing.T) {
	d := newSite(t).daemonSession(`{}`)
	for range 64 {
		stream := d.listen()
		t.Cleanup(func() { stream.Body.Close() })
	}
	d.ask("GET", "events", "").hasHeaders(t, "Retry-After", "5").is(t, 429, "code", "subscriber_limit_exceeded")
}

func TestDaemonSubscriberThatMissed50000EventsGetsThemAll(t *testing.T) {
	const pairs = 25_000
	d := newSite(t).daemonSession(`{}`)
	deltas := make([]string, 0, 2*pairs)
	for i := range pairs { // neighbours of one lane would merge
		deltas = append(deltas, `{"reasoning_content":"."}`, fmt.Sprintf(`{"content":"%d "}`, i))
	}
	d.script.Script(arenatest.RawDelta(deltas...))
	seen := d.turn("count", "turn_complete")
	d.restart()

	missed := d.replay(t, "0")
	countsFrom(t, 1, missed)
	var text, want strings.Builder
	for _, event := range missed {
		if update := gjson.Get(event, "data.update"); update.Get("sessionUpdate").Str == "agent_message_chunk" {
			text.WriteString(update.Get("content.text").Str)
		}
	}
	for i := range pairs {
		fmt.Fprintf(&want, "%d ", i)
	}
	if len(missed) < 2*pairs || text.String() != want.String() {
		t.Fatalf("%d events, with %d of %d bytes of text", len(missed), text.Len(), want.Len())
	}
	if seen = slices.DeleteFunc(seen, func(e string) bool { return !gjson.Get(e, "id").Exists() }); !slices.Equal(seen, missed) {
		t.Fatal("the replay differs from what a subscriber saw at the time")
	}
	// That replay has left checkpoints, as many as are kept.
	if tail := d.replay(t, "49000"); !slices.Equal(tail, missed[49_000:]) {
		t.Fatal("a replay from a checkpoint differs")
	}
}

// daemonActs are things that happen in a session. Each leaves it open and idle.
func daemonActs(t reporter, d *daemonSession) map[string]func(size int) {
	chatter := func(size int) arenatest.Reply {
		return arenatest.RawDelta(slices.Repeat([]string{`{"reasoning_content":"."}`, `{"content":"a"}`}, size)...)
	}
	waiting := func(size int) (request, cursor string) {
		d.script.Script(chatter(size).Then(arenatest.Call("write_file", daemonWrite)))
		events := d.turn("write", "permission_request")
		return lastField(events, "data.requestId"), lastField(events, "id")
	}
	return map[string]func(int){
		"talk": func(size int) {
			d.script.Script(chatter(size))
			d.turn("talk", "turn_complete")
		},
		"approve with a prompt queued": func(size int) {
			request, cursor := waiting(size)
			d.script.Script(chatter(size), chatter(size))
			d.ask("POST", "prompt", daemonPrompt("later")).is(t, 202)
			d.ask("POST", "permission/"+request, `{"outcome":{"outcome":"selected","optionId":"proceed_once"}}`, "X-Qwen-Client-Id", d.clientID).is(t, 200)
			d.eventsUntil(t, "pending_prompt_completed", "Last-Event-ID", cursor)
		},
		"cancel": func(size int) {
			waiting(size)
			d.ask("POST", "cancel", "").is(t, 204)
		},
		"close and load": func(size int) {
			waiting(size)
			d.ask("POST", "prompt", daemonPrompt("never")).is(t, 202)
			d.ask("DELETE", "", "").is(t, 204)
			d.ask("POST", "load", "").is(t, 200)
		},
		"restart": func(int) { d.restart() },
	}
}

func TestDaemonResumesFromAnyCursor(t *testing.T) {
	s := newSite(t, askBeforeWriting)
	rapid.Check(t, func(t *rapid.T) {
		d := s.daemonSession(`{"sessionScope":"thread"}`)
		acts, names := daemonActs(t, d), []string{"talk", "approve with a prompt queued", "cancel", "close and load", "restart"}
		var known []string
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 3).Draw(t, "acts") {
			acts[name](rapid.SampledFrom([]int{1, 1, 3, 100}).Draw(t, "size"))
			known = append(known, d.replay(t, strconv.Itoa(len(known)))...)
			countsFrom(t, 1, known)
		}
		for _, cursor := range append(rapid.SliceOfN(rapid.IntRange(0, len(known)), 3, 3).Draw(t, "cursors"), 0) {
			if got := d.replay(t, strconv.Itoa(cursor)); !slices.Equal(got, known[cursor:]) {
				t.Fatalf("after %d it got %d events that are not the %d known", cursor, len(got), len(known)-cursor)
			}
		}
		d.ask("POST", "load", "").is(t, 200, "lastEventId", strconv.Itoa(len(known)))
	})
}

func TestDaemonCancelAndCloseSettleEverythingInOrder(t *testing.T) {
	d := newSite(t, askBeforeWriting).daemonSession(`{}`)
	d.script.Script(arenatest.Call("write_file", daemonWrite), arenatest.Call("write_file", daemonWrite))
	d.turn("first", "permission_request")
	live := d.listen()
	defer live.Body.Close()
	for i := range 4 {
		d.ask("POST", "prompt", daemonPrompt(fmt.Sprint("queued ", i))).is(t, 202)
		live.until(t, "pending_prompt_added")
	}
	d.ask("POST", "prompt", daemonPrompt("sixth")).hasHeaders(t, "Retry-After", "5").is(t, 503, "code", "prompt_queue_full", "limit", "5", "pendingCount", "5")

	d.ask("POST", "cancel", "{}", "X-Qwen-Client-Id", d.clientID).is(t, 204)
	events := live.until(t, "permission_request")
	const cancelled = "prompt_cancelled permission_resolved failed "
	if got := daemonKinds(events); got != cancelled+"turn_complete pending_prompt_started user_message_chunk pending permission_request" {
		t.Errorf("a cancel gave %s", got)
	}
	has(t, events[0], "originatorClientId", d.clientID)
	has(t, events[1], "data.outcome", `{"outcome":"cancelled"}`)

	d.ask("DELETE", "", "").is(t, 204)
	const settled = "pending_prompt_completed turn_complete "
	if got := daemonKinds(live.until(t, "session_closed")); got != strings.Repeat(settled, 3)+cancelled+settled+"session_closed" {
		t.Errorf("a close gave %s", got)
	}
	if live.lines.Scan(); live.lines.Scan() {
		t.Errorf("the stream goes on with %s", live.lines.Text())
	}
	d.ask("GET", "events", "").is(t, 404, "code", "session_not_found", "sessionId", d.id)
}

func TestDaemonDeadlineCancelsAPrompt(t *testing.T) {
	d := newSite(t).daemonSession(`{}`)
	d.script.Script(arenatest.Hang())
	d.ask("POST", "prompt", `{"prompt":[{"type":"text","text":"wait"}],"deadlineMs":20}`).is(t, 202)
	if reason := lastField(d.eventsUntil(t, "turn_complete", "Last-Event-ID", "0"), "data.stopReason"); reason != "cancelled" {
		t.Errorf("it stopped with %s", reason)
	}
}
