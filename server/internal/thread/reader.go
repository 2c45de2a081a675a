package thread

import (
	"context"
	"slices"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/widget"
)

// Reader tells a narrator a session's entries.
//
// Of a step's calls, only the first is told while the model writes it, and the others
// when their time comes. Clients take each call that they know for one under way, and
// would not send the reply to an approval while another call stands behind it.
type Reader struct {
	session  *agent.Session
	narrator Narrator
	seq      int64 // the last entry that it has taken

	turn     string // the open one
	frontend []registry.Descriptor
	writing  *Call   // the call whose arguments are being told
	calls    []*call // of the step, without a result
	requests []entry.InputRequested
	ended    *entry.TurnEnded // of the last turn, while none is open

	joins    joins
	recalled bool // it has looked for sub-agents' requests from before its start

	widgets widget.Ledger
	missed  []entry.Entry // the last change of each widget before the turn
}

type call struct {
	Call
	told bool
}

// NewReader returns a reader that starts after an entry outside the turn that it is to tell.
func NewReader(session *agent.Session, narrator Narrator, after int64) *Reader {
	return &Reader{session: session, narrator: narrator, seq: after, joins: joins{}}
}

// StartOf returns the first entry of the turn whose reply has an id, and that turn's
// own id. Both are zero if there is none.
func StartOf(ctx context.Context, session *agent.Session, id string) (seq int64, turn string, err error) {
	if seq = seqOf(id); seq < 1 {
		return 0, "", nil
	}
	for e, err := range session.Entries(ctx, seq-1, 1) {
		if _, started := e.Body.(entry.TurnStarted); err != nil || started && idOf(e) == id {
			return seq, e.Turn, err
		}
	}
	return 0, "", nil
}

// Read tells what has happened through an entry, but no turn's end.
func (r *Reader) Read(ctx context.Context, through int64) error {
	if through <= r.seq {
		return nil
	}
	for e, err := range r.session.Entries(ctx, r.seq, int(through-r.seq)) {
		if err != nil {
			return err
		}
		if err := r.take(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// Seq returns the last entry that has been told.
func (r *Reader) Seq() int64 { return r.seq }

func (r *Reader) take(ctx context.Context, e entry.Entry) error {
	if r.seq = e.Seq; r.joins.take(e) {
		if err := r.recall(ctx); err != nil {
			return err
		}
	}
	switch body := e.Body.(type) {
	case entry.TurnStarted:
		r.turn, r.frontend, r.ended = e.Turn, body.ClientTools, nil
		r.narrator.Begin(idOf(e), e.Turn, body)
		return r.tellMissed(ctx)
	case entry.TurnEnded:
		r.turn, r.ended = "", &body
	case entry.Delivered:
		if body.Purpose != entry.Notice {
			r.narrator.Interject(body.ID, body.Text)
		}
	case entry.StepStarted:
		r.narrator.Step(idOf(e), false)
	case entry.StepReset:
		r.dropWriting()
		r.narrator.Step(idOf(e), true)
	case entry.PartStarted:
		r.narrator.StartPart(body.Lane)
	case entry.PartEnded:
		r.narrator.EndPart(body.Lane)
	case entry.Delta:
		r.takeDelta(body)
	case entry.StepEnded:
		r.takeCalls(body.Message.ToolCalls)
	case entry.CallInvoked:
		r.announce(body.CallID)
	case entry.CallEnded:
		r.endCall(body)
	case entry.InputRequested:
		if e.Turn != "" || body.Relayed {
			r.requests = append(r.requests, body)
		}
	case entry.InputAnswered:
		r.settle(body.CallID, &body)
	case entry.InputWithdrawn:
		r.settle(body.CallID, nil)
	case entry.ResultSupplied:
		r.requests = slices.DeleteFunc(r.requests, func(q entry.InputRequested) bool { return KeyOf(q) == Key{Result, body.CallID} })
	default:
		return r.takeWidget(ctx, e)
	}
	return nil
}

func (r *Reader) callOf(id, name, arguments string) Call {
	return Call{id, name, arguments, slices.ContainsFunc(r.frontend, func(tool registry.Descriptor) bool { return tool.Name == name })}
}

func (r *Reader) takeDelta(delta entry.Delta) {
	if delta.Lane != entry.Arguments {
		r.narrator.AddText(delta.Lane, delta.Text)
		return
	}
	if r.writing == nil {
		r.writing = new(r.callOf(delta.CallID, delta.Name, ""))
		r.narrator.StartCall(*r.writing)
	}
	if r.writing.ID == delta.CallID && delta.Text != "" {
		r.narrator.AddArguments(*r.writing, delta.Text)
	}
}

func (r *Reader) dropWriting() {
	if r.writing != nil {
		r.narrator.DropCall(*r.writing)
		r.writing = nil
	}
}

func (r *Reader) takeCalls(made []model.ToolCall) {
	for _, m := range made {
		c := &call{Call: r.callOf(m.ID, m.Name, m.Arguments)}
		if r.calls = append(r.calls, c); r.writing != nil && r.writing.ID == c.ID {
			r.writing, c.told = nil, true
			r.narrator.CallReady(c.Call)
		}
	}
	r.dropWriting()
}

// announce returns the model's call of an id, which it has told by then, or nil.
func (r *Reader) announce(id string) *call {
	i := slices.IndexFunc(r.calls, func(c *call) bool { return c.ID == id })
	if i < 0 {
		return nil
	}
	c := r.calls[i]
	if !c.told {
		c.told = true
		r.narrator.StartCall(c.Call)
		r.narrator.CallReady(c.Call)
	}
	return c
}

func (r *Reader) endCall(ended entry.CallEnded) {
	r.settle(ended.CallID, nil)
	if c := r.announce(ended.CallID); c != nil {
		r.calls = slices.DeleteFunc(r.calls, func(other *call) bool { return other == c })
		r.narrator.EndCall(c.Call, ended)
	}
}

// settle closes a call's request. It has one at most.
func (r *Reader) settle(callID string, answer *entry.InputAnswered) {
	if i := slices.IndexFunc(r.requests, func(q entry.InputRequested) bool { return q.CallID == callID }); i >= 0 {
		r.narrator.Settled(r.requests[i], answer)
		r.requests = slices.Delete(r.requests, i, i+1)
	}
}

// waiting returns the requests that hold the turn up, once nothing else is to come.
func (r *Reader) waiting(ctx context.Context) ([]entry.InputRequested, error) {
	requests := slices.DeleteFunc(slices.Clone(r.requests), func(q entry.InputRequested) bool { return q.Relayed && !r.joins.open() })
	if len(requests) == 0 {
		return nil, nil
	}
	// Calls that began beside one that is set aside still get their results.
	if first := requests[0]; first.Durable && first.Origin.Kind == executor.FromModel &&
		slices.ContainsFunc(r.calls, func(c *call) bool { return c.told && c.ID != first.CallID }) {
		return nil, nil
	}
	now, err := r.session.Snapshot(ctx)
	return slices.DeleteFunc(requests, func(q entry.InputRequested) bool {
		return !slices.ContainsFunc(now.Pending, func(p agent.Request) bool { return p.RequestID == q.RequestID })
	}), err
}
