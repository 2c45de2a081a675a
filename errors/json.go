package errors

import (
	"encoding/json"
	"errors"
	"fmt"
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
	return json.Marshal(toWire(e, maxCauses))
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

func toWire(err error, causesLeft int) *wireError {
	if err == nil || causesLeft < 0 {
		return nil
	}
	wire := &wireError{Message: err.Error(), Cause: toWire(errors.Unwrap(err), causesLeft-1)}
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
