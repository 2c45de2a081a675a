package model

import (
	"context"
	"errors"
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

// Traits are what is known of a model.
type Traits struct {
	ContextWindow int        // in tokens; zero is unknown
	Thinking      []Thinking // the levels that it takes, rising; none if it does not reason
}

// Describer is a Model that knows its Traits.
type Describer interface {
	Traits() Traits
}

// Lister is a Model whose endpoint can say which models it serves.
type Lister interface {
	// Models returns their bare ids. It is NotFound if the endpoint has no list.
	Models(ctx context.Context) ([]string, error)
}

// ErrOverflow is in the chain of an error that says a request outgrew the model's window.
var ErrOverflow = errors.New("the conversation does not fit the model's context window")

// ErrOutage is in the chain of an error that was no fault of the request and
// outlasted the retries. A [Chain] answers it with its next model.
var ErrOutage = errors.New("the model's provider is not answering")

// Usage counts tokens.
type Usage struct {
	Input      int `json:"input,omitempty"`      // all of the request, cached or not
	Output     int `json:"output,omitempty"`     // all of the reply, reasoning too
	CacheRead  int `json:"cacheRead,omitempty"`  // the part of Input that came from the provider's cache
	CacheWrite int `json:"cacheWrite,omitempty"` // the part of Input that went into it
	Reasoning  int `json:"reasoning,omitempty"`  // the part of Output that was reasoning
}

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite, u.Reasoning + v.Reasoning}
}
