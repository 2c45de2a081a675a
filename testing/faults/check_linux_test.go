package faults_test

import (
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/runtime/entry"
)

type rule string

const (
	nothingLost  rule = "nothing acknowledged or delivered is lost"
	idsInOrder   rule = "no id is reused or reordered"
	oneEnd       rule = "each turn and call has one end"
	runsOnce     rule = "no call runs twice, or unrecorded"
	approvedOnce rule = "an approval is needed, and used once"
	widgetsMatch rule = "each mount has at most one unmount, and widgets match the log"
	available    rule = "requests are answered, or put off with 503"
)

type violation struct {
	rule   rule
	detail string
}

// history is all that is known of a run.
type history struct {
	sessions []*session
	runs     map[string]int // how often each command was executed, by its key
}

type session struct {
	id string

	// What was acknowledged and delivered.
	messages  []string
	answers   []answer
	results   []result
	writes    []widgetWrite
	closed    []widgetWrite // with a revision from before
	delivered [][]event     // to each reader

	// What there is at the end.
	log     []entry.Entry
	replay  []event
	widgets string // the list, as JSON
}

type answer struct{ request, option string }

type result struct {
	call    string
	success bool
}

type widgetWrite struct {
	id       string
	revision int64
	filter   string
}

// reporter notes a violation unless ok.
type reporter func(ok bool, r rule, format string, args ...any)

func (h history) check() (violations []violation) {
	about := func(subject string) reporter {
		return func(ok bool, r rule, format string, args ...any) {
			if !ok {
				violations = append(violations, violation{r, subject + ": " + fmt.Sprintf(format, args...)})
			}
		}
	}
	unexplained := maps.Clone(h.runs)
	for _, s := range h.sessions {
		require := about("session " + s.id)
		s.checkEvents(require)
		s.checkTurns(require)
		s.checkWidgets(require)
		for _, key := range s.checkCalls(require, h.runs) {
			delete(unexplained, key)
		}
	}
	about("commands")(len(unexplained) == 0, runsOnce, "no log has the start of %v", unexplained)
	return violations
}

// checkEvents holds each reader to the replay, of which it must have a beginning.
func (s *session) checkEvents(require reporter) {
	replayed := map[int64]string{}
	for i, e := range s.replay {
		require(i == 0 || e.id > s.replay[i-1].id, idsInOrder, "the replay has %d out of order", e.id)
		replayed[e.id] = e.data
	}
	for _, events := range s.delivered {
		inStep := true
		for i, e := range events {
			data, kept := replayed[e.id]
			require(kept, nothingLost, "event %d is gone: %.200s", e.id, e.data)
			require(!kept || data == e.data, idsInOrder, "event %d was %.200s and is %.200s", e.id, e.data, data)
			if inStep && kept {
				inStep = i < len(s.replay) && s.replay[i].id == e.id
				require(inStep, idsInOrder, "a reader got %d after a gap or a repeat", e.id)
			}
		}
	}
}

func (s *session) checkTurns(require reporter) {
	started, open := map[string]bool{}, ""
	var said strings.Builder
	for i, e := range s.log {
		require(e.Seq == int64(i+1), idsInOrder, "entry %d is number %d", e.Seq, i+1)
		switch body := e.Body.(type) {
		case entry.TurnStarted:
			require(!started[e.Turn], idsInOrder, "turn %s starts twice", e.Turn)
			require(open == "", oneEnd, "turn %s starts within %s", e.Turn, open)
			started[e.Turn], open = true, e.Turn
		case entry.TurnEnded:
			require(open == e.Turn, oneEnd, "turn %s ends while it is not open", e.Turn)
			require(said.Len() == 0, nothingLost, "the history lacks %.200q", said.String())
			open = ""
		case entry.Delta:
			if require(open == e.Turn, oneEnd, "turn %s goes on after its end", e.Turn); body.Lane == entry.Text {
				said.WriteString(body.Text)
			}
		case entry.StepReset:
			said.Reset()
		case entry.StepEnded:
			require(body.Message.Content == said.String(), nothingLost, "%.200q was streamed, and the history has %.200q", said.String(), body.Message.Content)
			said.Reset()
		}
	}
	require(open == "", oneEnd, "turn %s has no end", open)
	for _, id := range s.messages {
		require(started[id], nothingLost, "message %s has no turn", id)
	}
}

// call is what a log says of one.
type call struct {
	key                   string // empty unless it is a command
	starts, ends          int
	allowed, success, ran bool
}

// checkCalls returns the keys of the commands that the log has the start of.
func (s *session) checkCalls(require reporter, runs map[string]int) (started []string) {
	calls, answers := map[string]*call{}, map[string]string{}
	at := func(id string, arguments ...byte) *call {
		if calls[id] == nil {
			calls[id] = &call{key: string(keyPattern.Find(arguments))}
		}
		return calls[id]
	}
	for _, e := range s.log {
		switch body := e.Body.(type) {
		case entry.StepEnded:
			for _, made := range body.Message.ToolCalls {
				at(made.ID, []byte(made.Arguments)...)
			}
		case entry.CallInvoked:
			at(body.CallID, body.Params...)
		case entry.InputAnswered:
			require(answers[body.RequestID] == "", approvedOnce, "request %s has two answers", body.RequestID)
			answers[body.RequestID], at(body.CallID).allowed = body.Answers[0].OptionID, body.Answers[0].OptionID == "allow"
		case entry.CallStarted:
			c := at(body.CallID)
			if c.starts++; strings.HasPrefix(c.key, stepGuarded) {
				require(c.allowed, approvedOnce, "%s starts with no approval to use", c.key)
				c.allowed = false
			}
		case entry.CallEnded:
			c := at(body.CallID)
			c.ends++
			c.success, c.ran = body.Result.Success, gjson.GetBytes(body.Result.Data, "exit_code").Raw == "0"
		}
	}
	for id, c := range calls {
		if require(c.ends == 1, oneEnd, "call %s has %d results", id, c.ends); c.key != "" && c.starts > 0 {
			started = append(started, c.key)
		}
		require(c.key == "" || max(c.starts, runs[c.key]) <= 1, runsOnce, "%s started %d times and ran %d", c.key, c.starts, runs[c.key])
		require(!c.ran || runs[c.key] > 0, runsOnce, "%s has a result and never ran", c.key)
	}
	for _, a := range s.answers {
		require(answers[a.request] != "", nothingLost, "the answer to %s is gone", a.request)
		require(answers[a.request] == "" || answers[a.request] == a.option, approvedOnce, "%s took both answers", a.request)
	}
	for _, r := range s.results {
		c := at(r.call)
		require(c.ends > 0 && c.success == r.success, nothingLost, "call %s had a result that the log has not", r.call)
	}
	return started
}

func (s *session) checkWidgets(require reporter) {
	revisions, unmounted := map[string]int64{}, map[string]int64{}
	mounted, written := map[string]widgetWrite{}, map[widgetWrite]bool{}
	change := func(id string, revision int64, mustBeMounted bool) {
		_, is := mounted[id]
		require(is == mustBeMounted, widgetsMatch, "%s is mounted (%v) before revision %d", id, is, revision)
		require(revision == revisions[id]+1, idsInOrder, "%s goes from revision %d to %d", id, revisions[id], revision)
		revisions[id] = revision
	}
	for _, e := range s.log {
		switch body := e.Body.(type) {
		case entry.WidgetMounted:
			w := body.Config
			change(w.ID, w.Revision, false)
			mounted[w.ID] = widgetWrite{w.ID, w.Revision, filterOf(w.State)}
		case entry.WidgetUpdated:
			w := body.Config
			change(w.ID, w.Revision, true)
			mounted[w.ID] = widgetWrite{w.ID, w.Revision, filterOf(w.State)}
			written[mounted[w.ID]] = true
		case entry.WidgetUnmounted:
			change(body.WidgetID, body.Revision, true)
			delete(mounted, body.WidgetID)
			unmounted[body.WidgetID] = body.Revision
		}
	}
	listed := map[string]widgetWrite{}
	for _, w := range gjson.Parse(s.widgets).Array() {
		listed[w.Get("widgetId").Str] = widgetWrite{w.Get("widgetId").Str, w.Get("revision").Int(), w.Get("state.filter").Str}
	}
	require(maps.Equal(listed, mounted), widgetsMatch, "the server lists %v and the log has %v", listed, mounted)
	for _, w := range s.writes {
		require(written[w], nothingLost, "the write %v is gone", w)
	}
	for _, w := range s.closed {
		require(unmounted[w.id] > w.revision, nothingLost, "the unmount of %s is gone", w.id)
	}
}

// filterOf returns the one field of a table's state that clients write.
func filterOf(state []byte) string { return gjson.GetBytes(state, "filter").Str }
