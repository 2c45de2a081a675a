package agui

import (
	"context"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/thread"
)

// withdrawn is the event by which a transcript hears of a step's reset. No client gets it.
const withdrawn = "withdrawn"

// narrator tells a turn in AG-UI's events.
type narrator struct {
	run  *run
	emit func(event)
	past bool // its events go to no client

	step     string // the id of the step's message
	calls    int    // that the step has started
	hasArgs  bool   // the latest of them has had a piece of its arguments
	supplied thread.Replies
	shown    map[string]shown
	failure  *arenaerr.Error // of restating, which leaves the client with withdrawn text
}

func newNarrator(r *run, emit func(event)) *narrator {
	return &narrator{run: r, emit: emit, shown: map[string]shown{}}
}

// readPast has the events through an entry go to take, and not to the client.
func (n *narrator) readPast(ctx context.Context, reader *thread.Reader, through int64, take func(event)) error {
	live := n.emit
	n.emit, n.past = take, true
	defer func() { n.emit, n.past = live, false }()
	return reader.Read(ctx, through)
}

func (n *narrator) Begin(_, turn string, started entry.TurnStarted) {
	if n.past && (started.Prompt != "" || started.Purpose == entry.Prompt) { // else the client has just sent it
		n.Interject(turn, started.Prompt)
	}
}

func (n *narrator) Interject(id, text string) {
	n.emit(event{Type: "TEXT_MESSAGE_START", MessageID: id, Role: "user"})
	if text != "" {
		n.emit(event{Type: "TEXT_MESSAGE_CONTENT", MessageID: id, Delta: text})
	}
	n.emit(event{Type: "TEXT_MESSAGE_END", MessageID: id})
}

func (n *narrator) Step(id string, again bool) {
	switch {
	case again && n.past:
		n.emit(event{Type: withdrawn, MessageID: n.step})
	case again:
		if err := n.run.restate(); err != nil {
			n.failure = arenaerr.From(err, arenaerr.Storage)
		}
	}
	n.step, n.calls = id, 0
}

func reasoningID(step string) string { return step + "-reasoning" }

func (n *narrator) StartPart(lane entry.Lane) {
	if lane == entry.Text {
		n.emit(event{Type: "TEXT_MESSAGE_START", MessageID: n.step, Role: "assistant"})
		return
	}
	n.emit(event{Type: "REASONING_START", MessageID: reasoningID(n.step)})
	n.emit(event{Type: "REASONING_MESSAGE_START", MessageID: reasoningID(n.step), Role: "reasoning"})
}

func (n *narrator) AddText(lane entry.Lane, text string) {
	if lane == entry.Text {
		n.emit(event{Type: "TEXT_MESSAGE_CONTENT", MessageID: n.step, Delta: text})
	} else {
		n.emit(event{Type: "REASONING_MESSAGE_CONTENT", MessageID: reasoningID(n.step), Delta: text})
	}
}

func (n *narrator) EndPart(lane entry.Lane) {
	if lane == entry.Text {
		n.emit(event{Type: "TEXT_MESSAGE_END", MessageID: n.step})
		return
	}
	n.emit(event{Type: "REASONING_MESSAGE_END", MessageID: reasoningID(n.step)})
	n.emit(event{Type: "REASONING_END", MessageID: reasoningID(n.step)})
}

// StartCall gives each call after a step's first a message of its own. It may come in
// a later run, and frontends look for their calls in a run's new messages.
func (n *narrator) StartCall(call thread.Call) {
	parent := n.step
	if n.calls > 0 {
		parent += "-" + call.ID
	}
	n.calls, n.hasArgs = n.calls+1, false
	n.emit(event{Type: "TOOL_CALL_START", CallID: call.ID, CallName: &call.Name, Parent: parent})
}

func (n *narrator) AddArguments(call thread.Call, text string) {
	n.hasArgs = true
	n.emit(event{Type: "TOOL_CALL_ARGS", CallID: call.ID, Delta: text})
}

func (n *narrator) CallReady(call thread.Call) {
	if !n.hasArgs {
		n.AddArguments(call, call.Arguments)
	}
	n.emit(event{Type: "TOOL_CALL_END", CallID: call.ID})
}

// DropCall gives the call a result, or the client would take it for one to execute.
func (n *narrator) DropCall(call thread.Call) {
	n.emit(event{Type: "TOOL_CALL_END", CallID: call.ID})
	n.result(call, `{"status":"error","message":"the model did not finish this call"}`)
}

func (n *narrator) EndCall(call thread.Call, ended entry.CallEnded) {
	if _, own := n.supplied[thread.Key{Kind: thread.Result, ID: call.ID}]; !own {
		n.result(call, string(ended.Output()))
	}
}

func (n *narrator) result(call thread.Call, content string) {
	n.emit(event{Type: "TOOL_CALL_RESULT", MessageID: n.step + "-result-" + call.ID, CallID: call.ID, Role: "tool", Content: content})
}

// Settled has no event: an interrupt ends with the next run's start.
func (*narrator) Settled(entry.InputRequested, *entry.InputAnswered) {}

func (n *narrator) Wait(requests []entry.InputRequested) {
	calls, interrupts := outcome{Type: "success"}, outcome{Type: "interrupt"}
	for _, request := range requests {
		if request.ForPerson() {
			interrupts.Interrupts = append(interrupts.Interrupts, interruptOf(request))
		} else {
			calls.PendingCalls = append(calls.PendingCalls, request.CallID)
		}
	}
	if interrupts.Interrupts != nil {
		n.finish(interrupts, nil)
	} else {
		n.finish(calls, nil)
	}
}

func (n *narrator) End(ended entry.TurnEnded) {
	switch {
	case ended.Outcome == entry.Cancelled:
		n.finish(outcome{Type: "cancelled"}, usageOf(ended.Usage))
	case ended.Error != nil:
		n.Fail(ended.Error)
	default:
		n.finish(outcome{Type: "success"}, usageOf(ended.Usage))
	}
}

func (n *narrator) Fail(err *arenaerr.Error) { n.emit(runError(err)) }

func (n *narrator) finish(how outcome, spent []usage) {
	if n.failure != nil {
		n.Fail(n.failure)
		return
	}
	n.emit(event{Type: "RUN_FINISHED", ThreadID: n.run.thread, RunID: n.run.id, Outcome: &how, Usage: spent})
}
