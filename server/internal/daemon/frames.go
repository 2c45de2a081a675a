package daemon

import (
	"encoding/json"
	"slices"

	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// The types of frame that are looked for.
const (
	sessionUpdate      = "session_update"
	sessionClosed      = "session_closed"
	permissionResolved = "permission_resolved"
)

const userChunk = "user_message_chunk"

// frame is the envelope of an event. One without an id is for a single subscriber.
type frame struct {
	ID      int64  `json:"id,omitempty"`
	Version int    `json:"v"`
	Type    string `json:"type"`
	Prompt  string `json:"promptId,omitempty"`
	Client  string `json:"originatorClientId,omitempty"`
	Data    any    `json:"data"`
	Meta    struct {
		Time int64 `json:"serverTimestamp"`
	} `json:"_meta,omitzero"`
}

// update is the data of a session_update.
type update struct {
	Session string `json:"sessionId"`
	Update  any    `json:"update"`
}

// chunk is an update with a piece of text.
type chunk struct {
	Kind    string    `json:"sessionUpdate"`
	Content textBlock `json:"content"`
	Meta    object    `json:"_meta,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func text(words string) textBlock { return textBlock{"text", words} }

func spoken(lane entry.Lane, words string) chunk {
	if lane == entry.Reasoning {
		return chunk{Kind: "agent_thought_chunk", Content: text(words)}
	}
	return chunk{Kind: "agent_message_chunk", Content: text(words)}
}

// framer makes the frames of one entry.
type framer struct {
	*position
	session string
	entry   entry.Entry
	frames  []frame
}

// advance moves past an entry and returns its frames. Clients store their ids: see numbering.
func (p *position) advance(session string, e entry.Entry) []frame {
	f := framer{position: p, session: session, entry: e}
	switch p.Seq = e.Seq; body := e.Body.(type) {
	case entry.Delta:
		if body.Lane != entry.Arguments {
			f.update(spoken(body.Lane, body.Text))
		}
	case entry.Queued:
		f.queued(body)
	case entry.Dequeued:
		for _, turn := range body.IDs {
			if slices.Contains(p.Waited, turn) {
				f.ended(turn, entry.TurnEnded{Outcome: entry.Cancelled})
			}
		}
	case entry.TurnStarted:
		if p.Turn, p.Cancelled = e.Turn, false; slices.Contains(p.Waited, e.Turn) {
			f.ofTurn(e.Turn, "pending_prompt_started", object{"text": body.Prompt})
		}
		f.echo(body.Purpose, body.Prompt, body.Message)
	case entry.Delivered:
		f.echo(body.Purpose, body.Text, body.Message)
	case entry.StepReset: // what was sent cannot be taken back, so the new reply starts a paragraph
		f.update(chunk{Kind: "agent_message_chunk", Content: text("\n\n"), Meta: object{"stepReset": true}})
	case entry.StepEnded:
		f.replied(body)
	case entry.TurnEnded:
		if body.Outcome == entry.Cancelled {
			f.cancelled(note{})
		}
		f.ended(e.Turn, body)
		p.Turn, p.Cancelled = "", false
	case entry.Noted:
		f.noted(body)
	default:
		f.aboutCall()
	}
	return f.frames
}

// add appends a frame of a turn, or of none. The result is good until the next add.
func (f *framer) add(turn, kind string, data any) *frame {
	f.ID++
	added := frame{ID: f.ID, Version: 1, Type: kind, Data: data}
	added.Prompt, added.Client = splitTurn(turn)
	added.Meta.Time = f.entry.Time.UnixMilli()
	f.frames = append(f.frames, added)
	return &f.frames[len(f.frames)-1]
}

func (f *framer) update(body any) { f.add(f.entry.Turn, sessionUpdate, update{f.session, body}) }

// ofTurn adds a frame whose data names its prompt.
func (f *framer) ofTurn(turn, kind string, data object) *frame {
	data["sessionId"] = f.session
	data["promptId"], _ = splitTurn(turn)
	return f.add(turn, kind, data)
}

func (f *framer) queued(queued entry.Queued) {
	if queued.Purpose == entry.Prompt {
		f.Waited = append(f.Waited, queued.ID)
		f.ofTurn(queued.ID, "pending_prompt_added", object{"text": queued.Text, "queuedAt": f.entry.Time.UnixMilli()})
	}
}

// echo repeats what a user said. An image is named, and stays in the store.
func (f *framer) echo(purpose entry.Purpose, words string, message model.Message) {
	if purpose == entry.Notice || purpose == entry.Continuation {
		return
	}
	if words != "" {
		f.update(chunk{Kind: userChunk, Content: text(words)})
	}
	for _, part := range message.Parts {
		if part.Image != "" {
			f.update(object{"sessionUpdate": userChunk, "content": object{"type": "resource_link", "name": "image", "uri": part.Image}})
		}
	}
}

func (f *framer) replied(step entry.StepEnded) {
	if used := step.Usage; used != (model.Usage{}) {
		counted := spoken(entry.Text, "")
		counted.Meta = object{"usage": object{"inputTokens": used.Input, "outputTokens": used.Output, "totalTokens": used.Input + used.Output}}
		f.update(counted)
	}
	for _, c := range step.Message.ToolCalls {
		f.announce(c.ID, c.Name, json.RawMessage(c.Arguments))
	}
}

func (f *framer) cancelled(by note) {
	if !f.Cancelled {
		f.Cancelled = true
		f.ofTurn(f.Turn, "prompt_cancelled", object{}).Client = by.Client
	}
}

func (f *framer) ended(turn string, end entry.TurnEnded) {
	if i := slices.Index(f.Waited, turn); i >= 0 {
		f.Waited = slices.Delete(f.Waited, i, i+1)
		f.ofTurn(turn, "pending_prompt_completed", object{"state": "completed"})
	}
	switch {
	case end.Outcome == entry.Cancelled:
		f.ofTurn(turn, "turn_complete", object{"stopReason": "cancelled"})
	case end.Error != nil:
		f.ofTurn(turn, "turn_error", object{"message": end.Error.Error(), "code": end.Error.Code})
	default:
		f.ofTurn(turn, "turn_complete", object{"stopReason": "end_turn"})
	}
}

func (f *framer) noted(noted entry.Noted) {
	var n note
	if json.Unmarshal(noted.Data, &n) != nil { // another face's
		return
	}
	tell := func(kind string, data object) {
		data["sessionId"] = f.session
		f.add("", kind, data).Client = n.Client
	}
	switch noted.Topic {
	case closed:
		tell(sessionClosed, object{"reason": "client_close"})
	case switched:
		tell("model_switched", object{"modelId": n.Model})
	case switchFailed:
		tell("model_switch_failed", object{"requestedModelId": n.Model, "error": n.Failure})
	case votedLate:
		tell("permission_already_resolved", object{"requestId": n.Request, "outcome": n.Outcome})
	case cancelling:
		if n.Turn == f.Turn {
			f.cancelled(n)
		}
	case voting:
		for id, c := range f.Calls {
			if c.Request == n.Request {
				c.Vote = n
				f.Calls[id] = c
			}
		}
	}
}

// asPast returns a frame as a session that is open again replays it. A client would
// take an old session_closed for the end, and its id may not be left out.
func (f frame) asPast() frame {
	if f.Type == sessionClosed {
		f.Type = "session_reopened"
	}
	return f
}
