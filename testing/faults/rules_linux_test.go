package faults_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/widget"
)

// sound returns a turn that breaks no rule, with the entries that edit makes of its own.
func sound(edit func([]entry.Body) []entry.Body) history {
	table := widget.Instance{Config: widget.Config{ID: "table"}, Revision: 1}
	written := widget.Instance{Config: widget.Config{ID: "table", State: json.RawMessage(`{"filter":"x"}`)}, Revision: 2}
	s := &session{
		messages: []string{"turn"}, answers: []answer{{"request", "allow"}}, results: []result{{"call", true}},
		writes: []widgetWrite{{"table", 2, "x"}}, closed: []widgetWrite{{"table", 2, ""}}, widgets: "[]",
		replay: []event{{1, "a"}, {2, "b"}, {3, "c"}}, delivered: [][]event{{{1, "a"}, {2, "b"}}},
	}
	for i, body := range edit([]entry.Body{
		0: entry.TurnStarted{},
		1: entry.Delta{Lane: entry.Text, Text: "Hi"},
		2: entry.StepEnded{Message: model.Message{Content: "Hi", ToolCalls: []model.ToolCall{{ID: "call", Arguments: "guarded-1"}}}},
		3: entry.InputAnswered{RequestID: "request", CallID: "call", Answers: []executor.Answer{{OptionID: "allow"}}},
		4: entry.CallStarted{CallID: "call"},
		5: entry.CallEnded{CallID: "call", Result: executor.ToolResult{Success: true, Data: json.RawMessage(`{"exit_code":0}`)}},
		6: entry.WidgetMounted{Mounted: widget.Mounted{Config: table}},
		7: entry.WidgetUpdated{Updated: widget.Updated{Config: written}},
		8: entry.WidgetUnmounted{Unmounted: widget.Unmounted{WidgetID: "table", Revision: 3}},
		9: entry.TurnEnded{},
	}) {
		s.log = append(s.log, entry.Entry{Seq: int64(i + 1), Turn: "turn", Body: body})
	}
	return history{sessions: []*session{s}, runs: map[string]int{"guarded-1": 1}}
}

func without(i int) history {
	return sound(func(log []entry.Body) []entry.Body { return slices.Delete(log, i, i+1) })
}

func twice(i int) history {
	return sound(func(log []entry.Body) []entry.Body { return slices.Insert(log, i, log[i]) })
}

func changed(change func(history, *session)) history {
	h := sound(slices.Clone)
	change(h, h.sessions[0])
	return h
}

func TestEachRuleCanFail(t *testing.T) {
	if violations := sound(slices.Clone).check(); violations != nil {
		t.Fatal(violations)
	}
	for broken, histories := range map[rule][]history{
		nothingLost: {
			without(0), without(2), without(3), without(5), without(7), without(8),
			changed(func(_ history, s *session) { s.replay = s.replay[:1] }),
		},
		idsInOrder: {
			twice(0), twice(7),
			changed(func(_ history, s *session) { s.replay[0].data = "other" }),
			changed(func(_ history, s *session) { slices.Reverse(s.delivered[0]) }),
			changed(func(_ history, s *session) { s.delivered[0][1] = s.replay[2] }),
		},
		oneEnd:       {without(9), twice(9), without(5), twice(5)},
		runsOnce:     {without(4), twice(4), changed(func(h history, _ *session) { h.runs["guarded-1"]++ })},
		approvedOnce: {without(3), twice(3), twice(4), changed(func(_ history, s *session) { s.answers[0].option = "deny" })},
		widgetsMatch: {twice(6), twice(8), without(8)},
	} {
		for i, h := range histories {
			if found := h.check(); !slices.ContainsFunc(found, func(v violation) bool { return v.rule == broken }) {
				t.Errorf("case %d of %q gave %v", i, broken, found)
			}
		}
	}
}
