package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// draft is what a request is made from, taken from the state at one moment.
type draft struct {
	history      []remembered
	window       window
	instructions string
	thinking     model.Thinking
	tools        []registry.Descriptor
}

// step asks the model for one reply, and logs it as it comes.
func (d *driver) step(ctx context.Context) (model.Reply, error) {
	if err := d.chooseModel(); err != nil {
		return model.Reply{}, err
	}
	stream := stream{driver: d}
	next, err := d.startStep(ctx, &stream)
	if err != nil {
		return model.Reply{}, err
	}
	reply, err := d.ask(ctx, &stream, next)
	if errors.Is(err, model.ErrOverflow) && d.compactWithin(ctx, entry.Overflow, &next) {
		stream.rewind()
		reply, err = d.ask(ctx, &stream, next)
	}
	if err != nil {
		return reply, err
	}
	reply.Model = cmp.Or(reply.Model, d.chosen.model.Name())
	return reply, stream.finish(reply)
}

// startStep delivers the messages that are due, makes room if the window is nearly
// full, and logs the step's start. The model is not called for a turn, or on
// results, that the store lacks.
func (d *driver) startStep(ctx context.Context, stream *stream) (next draft, err error) {
	for mayCompact := !d.compactionFailed; ; mayCompact = false {
		tools, crowded := d.owner.tools.Tools().List(), false
		err = d.commit(func() error {
			if err := cmp.Or(d.deliverLocked(), d.checkLimitsLocked()); err != nil {
				return err
			}
			st := d.state
			next.tools = offer(activeOf(tools, st.preferences.ActiveTools), st.found, d.host.options.MaxTools)
			if crowded = mayCompact && st.crowded(d.chosen.limits, next.tools); crowded {
				return nil
			}
			d.owner.announced = map[string]bool{}
			stream.step, stream.writer = st.turn.step+1, d.writer
			var bodies []entry.Body
			if len(st.untold) > 0 {
				bodies = append(bodies, entry.ContextDelivered{Step: stream.step, Contexts: st.untold})
			}
			err := d.appendLocked(d.turn, append(bodies, entry.StepStarted{Step: stream.step})...)
			next.history, next.window, next.instructions, next.thinking = st.history, st.window, st.instructions, st.preferences.Thinking
			return err
		})
		if err != nil || !crowded {
			return next, err
		}
		d.compactionFailed = !d.compactWithin(ctx, entry.Threshold, &next)
		if err := ctx.Err(); err != nil {
			return next, err
		}
	}
}

func (d *driver) ask(ctx context.Context, stream *stream, next draft) (model.Reply, error) {
	messages, err := d.owner.session.conversation(ctx, next.window.of(next.history))
	if err != nil {
		return model.Reply{}, err
	}
	if next.instructions != "" {
		messages[0].Content += "\n\n" + next.instructions
	}
	request := model.Request{Messages: sendable(d.equipment.editContext(ctx, messages)), Tools: next.tools, Thinking: next.thinking}
	reply, err := d.chosen.model.Stream(ctx, request, stream.take)
	if stream.retrying {
		stream.setRetry(nil)
	}
	return reply, err
}

// sendable returns messages as every provider takes them: with no reply that says
// nothing, and with each call's result directly after it.
func sendable(messages []model.Message) []model.Message {
	messages = slices.DeleteFunc(messages, func(m model.Message) bool {
		return m.Role == model.Assistant && len(m.ToolCalls) == 0 && len(m.Parts) == 0 && strings.TrimSpace(m.Content) == ""
	})
	if wellPaired(messages) {
		return messages
	}
	return paired(messages)
}

func wellPaired(messages []model.Message) bool {
	var open []model.ToolCall
	for i := range messages {
		switch m := &messages[i]; {
		case m.Role != model.Tool && len(open) == 0:
			open = m.ToolCalls
		case m.Role == model.Tool && len(open) > 0 && open[0].ID == m.ToolCallID:
			open = open[1:]
		default:
			return false
		}
	}
	return len(open) == 0
}
