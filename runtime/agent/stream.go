package agent

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/internal/sessionlog"
	"github.com/arena/arena/runtime/model"
)

// stream logs one reply as it arrives. When the model's client starts over, it
// passes over what the new attempt repeats, and resets the step if it differs.
type stream struct {
	*driver
	writer   *sessionlog.Writer
	step     int
	attempts int
	retrying bool // the driver has a retry that can be aborted

	reasoning, text strand
	calls           []*strand
}

// strand is a lane of the reply: its text, its reasoning or one call's arguments.
type strand struct {
	logged  []byte
	reached int  // how much of logged the current attempt has said
	begun   bool // the current attempt has had a delta for it
	open    bool // it is in the log: a part that has not ended, or a call

	callID, name string
}

func (s *stream) take(delta model.Delta) error {
	if s.retrying {
		s.setRetry(nil)
	}
	switch delta.Kind {
	case model.TextDelta:
		return s.add(entry.Text, &s.text, delta.Text)
	case model.ReasoningDelta:
		return s.add(entry.Reasoning, &s.reasoning, delta.Text)
	case model.CallDelta:
		if delta.Call < len(s.calls) && !s.calls[delta.Call].begun && s.calls[delta.Call].name != delta.Name {
			if err := s.reset(); err != nil {
				return err
			}
		}
		call := s.call(delta.Call, delta.CallID)
		if !call.open {
			call.name = delta.Name
		}
		return s.add(entry.Arguments, call, delta.Text)
	case model.Restart:
		s.rewind()
		s.attempts++
		retry := entry.Retried{Attempt: s.attempts, Reason: delta.Text, MaxRetries: delta.MaxRetries, WaitMS: delta.Wait.Milliseconds()}
		s.setRetry(&retry)
		return s.append(retry)
	}
	return nil
}

// rewind prepares for an attempt that says the reply again from its start.
func (s *stream) rewind() {
	for _, st := range s.strands() {
		st.reached, st.begun = 0, false
	}
}

func (s *stream) setRetry(retry *entry.Retried) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retry, s.retrying = retry, retry != nil
}

func (s *stream) strands() []*strand { return append([]*strand{&s.reasoning, &s.text}, s.calls...) }

// call returns the strand of a call, which gets its id when it is first seen.
func (s *stream) call(index int, proposedID string) *strand {
	for len(s.calls) <= index {
		s.mu.Lock()
		id := uniqueCallID(proposedID, func(id string) bool {
			_, taken := s.state.callEnds[id]
			return taken || s.owner.running[id] || slices.ContainsFunc(s.calls, func(c *strand) bool { return c.callID == id })
		})
		s.owner.announced[id] = true
		s.mu.Unlock()
		s.calls = append(s.calls, &strand{callID: id})
	}
	return s.calls[index]
}

func (s *stream) add(lane entry.Lane, st *strand, text string) error {
	ahead := st.logged[st.reached:]
	repeated := min(len(ahead), len(text))
	if string(ahead[:repeated]) != text[:repeated] {
		st.begun = true
		if err := s.reset(); err != nil {
			return err
		}
		repeated = 0
	}
	st.reached, st.begun = st.reached+len(text), true
	if repeated == len(text) && (len(ahead) > 0 || lane != entry.Arguments) {
		return nil
	}
	st.logged = append(st.logged, text[repeated:]...)
	return s.log(lane, st, text[repeated:])
}

// log writes a delta, and opens and closes parts around it.
func (s *stream) log(lane entry.Lane, st *strand, text string) error {
	delta := entry.Delta{Lane: lane, Text: text, CallID: st.callID, Name: st.name}
	var err error
	switch {
	case lane == entry.Arguments:
		delta.First, err = !st.open, s.append(s.endParts()...)
	case !st.open:
		err = s.append(entry.PartStarted{Lane: lane})
	}
	if st.open = true; err != nil {
		return err
	}
	return s.writer.Stream(s.turn, delta)
}

func (s *stream) endParts() (ends []entry.Body) {
	if s.reasoning.open {
		ends = append(ends, entry.PartEnded{Lane: entry.Reasoning})
	}
	if s.text.open {
		ends = append(ends, entry.PartEnded{Lane: entry.Text})
	}
	s.reasoning.open, s.text.open = false, false
	return ends
}

// reset withdraws the step's deltas, and logs what the current attempt has said.
func (s *stream) reset() error {
	if err := s.append(append(s.endParts(), entry.StepReset{Step: s.step})...); err != nil {
		return err
	}
	s.calls = slices.DeleteFunc(s.calls, func(c *strand) bool { return !c.begun })
	for i, st := range s.strands() {
		lane := [...]entry.Lane{entry.Reasoning, entry.Text, entry.Arguments}[min(i, 2)]
		if st.logged, st.open = st.logged[:st.reached], false; len(st.logged) > 0 || lane == entry.Arguments {
			if err := s.log(lane, st, string(st.logged)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stream) append(bodies ...entry.Body) error {
	if len(bodies) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.appendLocked(s.turn, bodies...)
}

// finish adds the reply to the history, in a form that every provider takes back.
func (s *stream) finish(reply model.Reply) error {
	unsaid := func(st *strand) bool { return st.reached < len(st.logged) || st.open && !st.begun }
	if slices.ContainsFunc(s.strands(), unsaid) {
		if err := s.reset(); err != nil {
			return err
		}
	}
	ended := entry.StepEnded{Step: s.step, Message: reply.Message, Model: reply.Model, Usage: reply.Usage}
	calls := slices.Clone(reply.Message.ToolCalls)
	for i := range calls {
		call := &calls[i]
		call.ID = s.call(i, call.ID).callID
		sent := strings.TrimSpace(call.Arguments)
		if sent == "" && reply.Truncated && i == len(calls)-1 {
			sent = "{" // cut before the arguments began, which is not the same as having none
		}
		if strings.HasPrefix(sent, "{") && registry.CheckJSON([]byte(sent)) == nil {
			continue
		}
		if call.Arguments = "{}"; sent != "" && sent != "null" {
			if ended.Malformed == nil {
				ended.Malformed = map[string]string{}
			}
			ended.Malformed[call.ID] = sent
		}
	}
	ended.Message.Role, ended.Message.ToolCalls = model.Assistant, calls
	return s.append(append([]entry.Body{ended}, s.endParts()...)...)
}

func goodCallID(id string) bool {
	const maxBytes = 200
	return id != "" && len(id) <= maxBytes && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' })
}

// uniqueCallID leaves a good id alone, suffixes one that is taken, and replaces
// one that is absent or unusable.
func uniqueCallID(proposed string, taken func(string) bool) string {
	const maxStem = 26 // some providers take no id longer than 40
	id, stem := proposed, proposed[:min(len(proposed), maxStem)]
	if !goodCallID(proposed) {
		id, stem = "", "call"
	}
	for id == "" || taken(id) {
		id = stem + "_" + strconv.FormatUint(rand.Uint64(), 36)
	}
	return id
}
