package agent

import (
	"cmp"
	"slices"
	"sort"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

const (
	defaultWindow        = 1_000_000
	defaultRatio         = 0.8
	defaultSummaryTokens = 8192
	defaultKeepTokens    = 20_000

	// What things cost in tokens, roughly.
	asciiPerToken = 4
	imageTokens   = 2048
	messageTokens = 8
	toolTokens    = 12
)

// Compaction says when and how a conversation is summarised. Sizes are in tokens.
type Compaction struct {
	Window        int     // zero is what the model says of itself, or else 1,000,000
	Ratio         float64 // of the window, from which it is compacted; zero is 0.8
	SummaryTokens int     // zero is 8192; at most a quarter of window × ratio
	KeepTokens    int     // of recent messages, which stay as they are; zero is 20,000; at most that quarter too
}

func (c Compaction) check() error {
	if min(c.Window, c.SummaryTokens, c.KeepTokens) < 0 || !(c.Ratio >= 0 && c.Ratio <= 1) {
		return arenaerr.Configuration.Errorf("the sizes in agent.Compaction must not be negative, and its ratio must be between 0 and 1")
	}
	return nil
}

// limits are a Compaction's sizes for one model.
type limits struct{ threshold, summary, keep int }

func (c Compaction) limitsFor(m model.Model) limits {
	if describer, ok := m.(model.Describer); ok && c.Window == 0 {
		c.Window = describer.Traits().ContextWindow
	}
	threshold := int(float64(cmp.Or(c.Window, defaultWindow)) * cmp.Or(c.Ratio, defaultRatio))
	quarter := max(threshold/4, 1)
	return limits{threshold, min(cmp.Or(c.SummaryTokens, defaultSummaryTokens), quarter), min(cmp.Or(c.KeepTokens, defaultKeepTokens), quarter)}
}

// window is the part of the history that the model gets.
type window struct {
	summary    string
	from       int                    // the first message that the summary does not cover; zero if there is none
	compacting entry.CompactionReason // of the compaction that has not ended

	// The provider's own count of the latest request and its reply, and how long
	// the history was then.
	counted, countedAt int
}

func (w window) of(history []remembered) []remembered {
	if w.from == 0 {
		return history
	}
	summary := &model.Message{Role: model.User, Parts: []model.Part{{Text: block(summaryNotice + w.summary)}}}
	return slices.Concat([]remembered{history[0], {message: summary}}, history[w.from:])
}

// start returns the first message that a new summary would add. The system message stays.
func (w window) start() int { return max(w.from, 1) }

func (s *state) applyCompaction(ended entry.CompactionEnded) {
	if s.window.compacting = ""; ended.Error == nil {
		from := sort.Search(len(s.history), func(i int) bool { return s.history[i].seq > ended.Through })
		s.window = window{summary: ended.Summary, from: from}
	}
}

func (s *state) noteWindowUse(usage model.Usage) {
	if usage.Input > 0 {
		s.window.counted, s.window.countedAt = usage.Input+usage.Output-usage.Reasoning, len(s.history)
	}
}

// tokensFrom estimates the history from one message on.
func (s *state) tokensFrom(i int) int {
	if i >= len(s.history) {
		return 0
	}
	total := s.history[len(s.history)-1].tokens
	if i > 0 {
		total -= s.history[i-1].tokens
	}
	return total
}

// contextTokens estimates a request, and believes the provider if that counted more.
func (s *state) contextTokens(tools []registry.Descriptor) int {
	w := &s.window
	if len(s.history) == 0 {
		return 0
	}
	tokens := s.history[0].tokens + s.tokensFrom(w.start()) + textTokens(w.summary) + textTokens(s.instructions) +
		descriptorBytes(tools)/asciiPerToken + toolTokens*len(tools)
	if w.counted > 0 {
		tokens = max(tokens, w.counted+s.tokensFrom(w.countedAt))
	}
	return tokens
}

// crowded reports whether the window is nearly full, and a summary would help.
func (s *state) crowded(l limits, tools []registry.Descriptor) bool {
	if s.preferences.ManualCompaction || s.contextTokens(tools) < l.threshold {
		return false
	}
	// What cannot be summarised may fill the window alone. Each step would compact then.
	return s.tokensFrom(s.window.start())-s.tokensFrom(s.cut(entry.Threshold, l)) >= l.threshold/10
}

// cut returns the first message that a compaction keeps. That is never a call's
// result, and is the window's start if there is nothing to summarise.
func (s *state) cut(reason entry.CompactionReason, l limits) int {
	start, end := s.window.start(), len(s.history)
	// last returns the last place after start to cut at which is acceptable, or start.
	last := func(acceptable func(i int) bool) int {
		for i := end - 1; i > start; i-- {
			if m := s.history[i]; m.role != model.Tool && m.seq != s.history[i-1].seq && acceptable(i) {
				return i
			}
		}
		return start
	}
	anywhere := last(func(int) bool { return true })
	recent := anywhere
	for recent > start && s.tokensFrom(recent-1) <= l.keep {
		recent--
	}
	if recent > start {
		recent = last(func(i int) bool { return i <= recent })
	}
	if t := s.turn; t != nil { // the open turn stays whole, unless it is what fills the window
		opening := sort.Search(end, func(i int) bool { return s.history[i].seq >= t.start })
		if opening > start && s.tokensFrom(opening) < l.threshold/2 && (reason == entry.Overflow || recent > opening) {
			return opening
		}
	}
	switch {
	case reason == entry.Overflow: // the estimate was too low, so as little as possible stays
		return anywhere
	case reason == entry.Manual && recent == start:
		if spoken := last(func(i int) bool { return s.history[i].role == model.User }); spoken > start {
			return spoken
		}
		return max(start, end)
	}
	return recent
}

func estimate(m model.Message) int {
	tokens := messageTokens + textTokens(m.Content) + textTokens(m.Reasoning)
	for _, part := range m.Parts {
		if tokens += textTokens(part.Text); part.Image != "" {
			tokens += imageTokens
		}
	}
	for _, call := range m.ToolCalls {
		tokens += messageTokens + textTokens(call.Name) + textTokens(call.Arguments)
	}
	return tokens
}

// textTokens counts each character beyond ASCII as one token.
func textTokens(text string) int {
	ascii, other := 0, 0
	for i := range len(text) {
		if b := text[i]; b < utf8.RuneSelf {
			ascii++
		} else if utf8.RuneStart(b) {
			other++
		}
	}
	return ascii/asciiPerToken + other
}
