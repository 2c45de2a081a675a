package model

import (
	"cmp"
	"slices"
)

// Thinking says how hard a model reasons before it answers.
type Thinking string

// The levels of Thinking, from none to the most.
const (
	ThinkingOff     Thinking = "off"
	ThinkingMinimal Thinking = "minimal"
	ThinkingLow     Thinking = "low"
	ThinkingMedium  Thinking = "medium"
	ThinkingHigh    Thinking = "high"
	ThinkingXHigh   Thinking = "xhigh"
)

var allLevels = []Thinking{ThinkingOff, ThinkingMinimal, ThinkingLow, ThinkingMedium, ThinkingHigh, ThinkingXHigh}

// nearest returns the one of levels that is closest to t, and the higher of two
// that are as close. It is empty if t is, or if there are no levels.
func (t Thinking) nearest(levels []Thinking) (best Thinking) {
	if t == "" {
		return ""
	}
	distance := func(level Thinking) int {
		d := slices.Index(allLevels, level) - slices.Index(allLevels, t)
		return max(d, -d)
	}
	for _, level := range levels {
		if best == "" || distance(level) <= distance(best) {
			best = level
		}
	}
	return best
}

func (t Thinking) on() bool { return t != "" && t != ThinkingOff }

// level is the thinking to ask for, or empty to say nothing of it.
func (o *outgoing) level() Thinking {
	return cmp.Or(o.Thinking, o.options.Thinking).nearest(o.family.levels)
}

// levelOrSetting is for endpoints with one switch for all their models. There
// the user's own setting holds even for a model of no known family.
func (o *outgoing) levelOrSetting() Thinking {
	if o.family.levels == nil && o.options.Thinking != "" {
		return cmp.Or(o.Thinking, o.options.Thinking)
	}
	return o.level()
}

// budget is a level in tokens.
func (o *outgoing) budget(level Thinking) int {
	if o.options.ThinkingBudget > 0 && level == cmp.Or(o.options.Thinking, ThinkingMedium) {
		return o.options.ThinkingBudget
	}
	switch level {
	case ThinkingMinimal:
		return 1024
	case ThinkingLow:
		return 2048
	case ThinkingMedium:
		return 8192
	default:
		return 24_576
	}
}

// claudeBudget leaves a quarter of limit for the answer. It is zero if what remains is less than Claude takes.
func (o *outgoing) claudeBudget(level Thinking, limit int) int {
	const least = 1024
	if room := limit - limit/4; room >= least {
		return min(max(o.budget(level), least), room)
	}
	return 0
}
