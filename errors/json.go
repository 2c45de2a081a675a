package errors

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// maxCauses bounds the chain that is encoded, which a cycle would make endless.
const maxCauses = 16

// wireError is one link of a chain. A link that is no *Error has no code.
type wireError struct {
	Code    Code           `json:"code,omitempty"`
	Message string         `json:"message"`
	Context map[string]any `json:"context,omitempty"`
	Cause   *wireError     `json:"cause,omitempty"`
}

// MarshalJSON encodes {code, message, context?, cause?}. A context value that
// JSON cannot hold is written as text, so that reporting an error cannot fail.
func (e *Error) MarshalJSON() ([]byte, error) {
	return json.Marshal(toWire([]error{e}, maxCauses))
}

// UnmarshalJSON restores an error. Causes of other types keep their text only.
func (e *Error) UnmarshalJSON(data []byte) error {
	var wire wireError
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	*e = *wire.toError()
	return nil
}

// toWire lays trees of causes out as one chain, in the order errors.Is visits
// them, so that the codes of joined errors survive too.
func toWire(pending []error, causesLeft int) *wireError {
	if len(pending) == 0 || causesLeft < 0 {
		return nil
	}
	err, pending := pending[0], pending[1:]
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		pending = slices.Concat(joined.Unwrap(), pending)
	} else if cause := errors.Unwrap(err); cause != nil {
		pending = slices.Concat([]error{cause}, pending)
	}
	wire := &wireError{Message: err.Error(), Cause: toWire(pending, causesLeft-1)}
	switch link := err.(type) { //nolint:errorlint // each link is encoded by itself
	case Code:
		wire.Code = link
	case *Error:
		if link != nil {
			wire.Code, wire.Message, wire.Context = link.Code, link.Message, encodable(link.Context)
		}
	}
	return wire
}

func encodable(context map[string]any) map[string]any {
	encoded := make(map[string]any, len(context))
	for key, value := range context {
		if raw, err := json.Marshal(value); err == nil {
			encoded[key] = json.RawMessage(raw)
		} else {
			encoded[key] = fmt.Sprintf("(%T)", value)
		}
	}
	return encoded
}

func (w *wireError) toError() *Error {
	e := &Error{Code: w.Code, Message: w.Message, Context: w.Context}
	if w.Cause != nil {
		e.Cause = w.Cause.toError()
	}
	return e
}
