package server_test

import (
	"bufio"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func isDaemonPath(path string) bool {
	return regexp.MustCompile(`^/(capabilities|workspaces?|session|permission|standalone|file|stat|list)(/|$)`).MatchString(path)
}

// daemonSession is a session of the daemon protocol, driven over plain HTTP.
type daemonSession struct {
	*site
	id, clientID string
}

func (s *site) daemonSession(body string) *daemonSession {
	s.t.Helper()
	created := s.do("POST", "/session", body).is(s.t, 200)
	return &daemonSession{s, created.get("sessionId"), created.get("clientId")}
}

func (d *daemonSession) ask(method, verb, body string, headers ...string) reply {
	return d.do(method, strings.TrimSuffix("/session/"+d.id+"/"+verb, "/"), body, headers...)
}

func daemonPrompt(text string) string {
	return `{"prompt":[{"type":"text","text":` + quote(text) + `}]}`
}

// turn sends a prompt, and returns its events through the first of a type.
func (d *daemonSession) turn(text, until string) []string {
	d.t.Helper()
	accepted := d.ask("POST", "prompt", daemonPrompt(text)).is(d.t, 202)
	return d.eventsUntil(d.t, until, "Last-Event-ID", accepted.get("lastEventId"))
}

// daemonStream reads the data lines of an event stream.
type daemonStream struct {
	*http.Response
	lines *bufio.Scanner
}

func (d *daemonSession) listen(headers ...string) daemonStream {
	response := d.request("GET", "/session/"+d.id+"/events", nil, headers...) //nolint:bodyclose // its reader does
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 16<<20)
	return daemonStream{response, lines}
}

func (s daemonStream) until(t reporter, kind string) (events []string) {
	t.Helper()
	for s.lines.Scan() {
		if data, ok := strings.CutPrefix(s.lines.Text(), "data: "); ok {
			if events = append(events, data); gjson.Get(data, "type").Str == kind {
				return events
			}
		}
	}
	t.Fatalf("the stream (status %d) ended before %s, after %.3000s", s.StatusCode, kind, events)
	return nil
}

func (d *daemonSession) eventsUntil(t reporter, kind string, headers ...string) []string {
	t.Helper()
	stream := d.listen(headers...)
	defer stream.Body.Close()
	return stream.until(t, kind)
}

// replay returns the numbered events after a cursor.
func (d *daemonSession) replay(t reporter, cursor string) []string {
	t.Helper()
	events := d.eventsUntil(t, "replay_complete", "Last-Event-ID", cursor)
	return events[:len(events)-1]
}

// daemonKinds names events by their type, an update's kind or a call's status, and leaves out the agent's text.
func daemonKinds(events []string) string {
	var kinds []string
	for _, event := range events {
		names := gjson.GetMany(event, "data.update.status", "data.update.sessionUpdate", "type")
		kind := names[slices.IndexFunc(names, gjson.Result.Exists)].Str
		if kind != "agent_message_chunk" && kind != "replay_complete" {
			kinds = append(kinds, kind)
		}
	}
	return strings.Join(kinds, " ")
}

func lastField(events []string, path string) string {
	return gjson.Get(events[len(events)-1], path).String()
}
