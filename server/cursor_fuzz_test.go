package server_test

import (
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	arenatest "github.com/arena/arena/testing"
)

var oddCursors = []string{"", "0", "1", "2999", "+3", "-1", " 4 ", "1e3", "0x10", "९", "9223372036854775807", "99999999999999999999"}

func addCursors(f *testing.F) {
	for _, cursor := range oddCursors {
		f.Add(cursor)
	}
}

// asHeader returns a value as HTTP delivers it, and skips one that it cannot carry.
func asHeader(t *testing.T, value string) string {
	if len(value) > 1000 || strings.ContainsFunc(value, unicode.IsControl) {
		t.Skip()
	}
	return strings.Trim(value, " ")
}

// A stream has exactly the events after its cursor. One that names no place gets only new events.
func TestAChatStreamStartsAfterItsCursor(t *testing.T) {
	s := newSite(t)
	s.script.Otherwise(arenatest.Say("Hi."))
	for _, cursor := range oddCursors {
		cursor = asHeader(t, cursor)
		c := s.open()
		c.send("one").is(t, 202)
		old := c.listen("0").until(complete)
		resumed := c.listen(cursor)
		c.send("two").is(t, 202)
		want := c.listen(old.last().cursor()).until(complete)
		if after, err := strconv.ParseInt(cursor, 10, 64); err == nil || cursor == "" {
			want = append(slices.DeleteFunc(old, func(e event) bool { return e.ID <= after }), want...)
		}
		for _, e := range want {
			if got := resumed.next(); got != e {
				t.Fatalf("after %q got %v, want %v", cursor, got, e)
			}
		}
	}
}

// A replay has exactly the events after its cursor, or says that it starts again.
func FuzzDaemonEventCursor(f *testing.F) {
	s := newSite(f)
	s.script.Otherwise(arenatest.Say("Hi."))
	d := s.daemonSession("{}")
	d.turn("one", "turn_complete")
	d.turn("two", "turn_complete")
	all := d.replay(f, "0")
	addCursors(f)
	f.Fuzz(func(t *testing.T, cursor string) {
		cursor = asHeader(t, cursor)
		if cursor == "" || strings.Trim(cursor, "0123456789") != "" { // no cursor, and so no replay to wait for
			stream := d.listen("Last-Event-ID", cursor)
			if stream.Body.Close(); stream.StatusCode != http.StatusOK {
				t.Fatalf("the status is %d", stream.StatusCode)
			}
			return
		}
		got, want := d.replay(t, cursor), all
		if after, err := strconv.Atoi(cursor); err == nil && after <= len(all) {
			want = all[after:]
		} else if has(t, got[0], "type", "state_resync_required"); !t.Failed() {
			got = got[1:]
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q\nwant %q", got, want)
		}
	})
}

// A page's cursor is taken or is refused as the client's mistake.
func FuzzDaemonPageCursor(f *testing.F) {
	s := newSite(f)
	s.script.Otherwise(arenatest.Say("Hi."))
	s.daemonSession("{}").turn("one", "turn_complete")
	d := s.daemonSession(`{"sessionScope":"thread"}`)
	d.turn("two", "turn_complete")
	writeFile(filepath.Join(s.options.Workspace, "a.txt"), "one\ntwo\nthree\n")
	pages := []string{
		"/session/" + d.id + "/transcript?limit=1",
		"/workspace/" + url.PathEscape(s.options.Workspace) + "/sessions?size=1",
		"/file?path=a.txt&maxBytes=4",
	}
	given := map[string]string{}
	for _, page := range pages {
		if given[page] = s.do("GET", page, "").is(f, 200).get("nextCursor"); given[page] == "" {
			f.Fatalf("%s has no second page", page)
		}
		f.Add(given[page])
	}
	addCursors(f)
	f.Add("9223372036854775807.\x00")
	f.Add("9007199254740992-9007199254740992-")
	f.Fuzz(func(t *testing.T, cursor string) {
		for _, page := range pages {
			got := s.do("GET", page+"&cursor="+url.QueryEscape(cursor[:min(len(cursor), 1000)]), "")
			refused := (got.status == 400 || got.status == 409) && got.get("error") != ""
			if got.status != 200 && (!refused || cursor == given[page]) {
				t.Fatalf("%s got %d: %s", page, got.status, got.body)
			}
		}
	})
}

// Following nextCursor yields a file once and whole, whatever the size of the window.
func FuzzDaemonFileWindows(f *testing.F) {
	s := newSite(f)
	f.Add("one\r\ntwo\n\n", uint8(3))
	f.Add("\uFEFF字é😀\uFFFD", uint8(0))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		if len(text) > 200 || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Skip()
		}
		writeFile(filepath.Join(s.options.Workspace, "a.txt"), text)
		first := "/file?path=a.txt&maxBytes=" + strconv.Itoa(int(size)+1)
		want, got := strings.TrimPrefix(text, "\uFEFF"), ""
		for page, left := first, len(text); ; left-- {
			window := s.do("GET", page, "").is(t, 200)
			if got += window.get("content"); !gjson.Get(window.body, "hasMore").Bool() || left < 0 {
				break
			}
			page = first + "&cursor=" + window.get("nextCursor")
		}
		if got != want {
			t.Fatalf("got %q", got)
		}
	})
}
