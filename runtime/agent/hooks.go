package agent

import (
	"context"
	"slices"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/model"
)

// Hooks take part in a session's work. Each may be nil, and is called with no lock
// held. One that panics is logged and passed over, except that a call which its
// ToolCall hook could not judge is blocked.
type Hooks struct {
	// Input may rewrite what the model gets of a user's message, or refuse the
	// message with an error, which its sender gets. The id cannot be changed.
	Input func(ctx context.Context, prompt Prompt) (Prompt, error)
	// BeforeTurn returns the instructions for a turn, given those so far.
	BeforeTurn func(ctx context.Context, turn Turn, instructions string) string
	// Context returns the messages of one request, given a copy. The history stays as
	// it is. Calls and results that it parts are paired again; nil changes nothing.
	Context func(ctx context.Context, messages []model.Message) []model.Message
	// ToolCall blocks a call of any origin by returning the reason as an error. It is
	// asked after the policy and before a person, and again when a call resumes.
	ToolCall func(ctx context.Context, request runtime.Request) error
	// ToolResult returns what the log and the model get as the result of a model's
	// call. It must not change the data of the one given. Widgets are shown by then.
	ToolResult func(ctx context.Context, call runtime.Call, result runtime.ToolResult) runtime.ToolResult
	// BeforeCompaction may return a summary to use in place of the model's, or stop
	// the compaction with an error.
	BeforeCompaction func(ctx context.Context, plan CompactionPlan) (summary string, err error)
}

func (e *equipment) editInput(ctx context.Context, prompt Prompt) (_ Prompt, err error) {
	for _, hooks := range e.Hooks {
		if hooks.Input != nil && err == nil {
			e.safely("an Input hook", func() { prompt, err = hooks.Input(e.decorate(ctx), prompt) })
		}
	}
	return prompt, err
}

func (e *equipment) instruct(ctx context.Context, turn Turn) string {
	instructions := e.Instructions
	for _, hooks := range e.Hooks {
		if hooks.BeforeTurn != nil {
			e.safely("a BeforeTurn hook", func() { instructions = hooks.BeforeTurn(ctx, turn, instructions) })
		}
	}
	return tidy(instructions)
}

func (e *equipment) editContext(ctx context.Context, messages []model.Message) []model.Message {
	for _, hooks := range e.Hooks {
		if hooks.Context != nil {
			e.safely("a Context hook", func() {
				if edited := hooks.Context(ctx, cloneMessages(messages)); len(edited) > 0 {
					messages = slices.Clone(edited)
				}
			})
		}
	}
	return messages
}

func cloneMessages(messages []model.Message) []model.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		m := &messages[i]
		m.Parts, m.ToolCalls = slices.Clone(m.Parts), slices.Clone(m.ToolCalls)
	}
	return messages
}

func (e *equipment) veto(ctx context.Context, request runtime.Request) (reason string, blocked bool) {
	for _, hooks := range e.Hooks {
		if hooks.ToolCall == nil {
			continue
		}
		var err error
		if !e.safely("a ToolCall hook", func() { err = hooks.ToolCall(ctx, request) }) {
			return "a hook that checks calls failed", true
		} else if err != nil {
			return err.Error(), true
		}
	}
	return "", false
}

func (e *equipment) editResult(ctx context.Context, j journal, finished runtime.ToolFinished) runtime.ToolResult {
	result := finished.Result
	for _, hooks := range e.Hooks {
		if hooks.ToolResult == nil {
			continue
		}
		var open *runtime.Call
		j.read(func(st *state) {
			if c := st.call(finished.CallID); c != nil && (!c.aside || !j.owner.driver.stopping()) {
				open = new(c.Call)
			}
		})
		if open != nil {
			e.safely("a ToolResult hook", func() { result = executor.Normalize(hooks.ToolResult(ctx, *open, result), nil) })
		}
	}
	return result
}

func (e *equipment) ownSummary(ctx context.Context, plan CompactionPlan) (summary string, err error) {
	for _, hooks := range e.Hooks {
		if hooks.BeforeCompaction != nil && summary == "" && err == nil {
			e.safely("a BeforeCompaction hook", func() { summary, err = hooks.BeforeCompaction(ctx, plan) })
		}
	}
	return tidy(summary), err
}
