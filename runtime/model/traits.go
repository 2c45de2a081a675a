package model

import "context"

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
