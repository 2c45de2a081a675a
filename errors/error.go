// Package errors is Arena's one error model: a stable [Code], a message for
// people, context for programs, and a cause. Import it as arenaerr.
//
//	if errors.Is(err, arenaerr.Timeout) { ... }
//
// An [Error] keeps its code, message, context and chain of causes through JSON.
package errors

import (
	"context"
	"errors"
	"fmt"
	"maps"
)

// Error is a failure with a code. Treat one as read-only once it is returned.
type Error struct {
	Code    Code
	Message string         // complete by itself: it already tells what matters of the cause
	Context map[string]any // JSON-encodable details, such as the tool or the field; may be nil
	Cause   error          // may be nil
}

// Errorf returns an error with this code. An operand of %w becomes its cause.
func (c Code) Errorf(format string, args ...any) *Error {
	formatted := fmt.Errorf(format, args...)
	cause := errors.Unwrap(formatted)
	if many, ok := formatted.(interface{ Unwrap() []error }); ok {
		cause = errors.Join(many.Unwrap()...)
	}
	return &Error{Code: c, Message: formatted.Error(), Cause: cause}
}

// From returns err as an *Error, and nil for nil. An error that wraps an
// *Error, a Code or a context's error takes its code from there; any other gets
// the fallback.
func From(err error, fallback Code) *Error {
	if err == nil {
		return nil
	}
	coded, _ := errors.AsType[*Error](err)
	for coded != nil && coded.Code == "" { // a foreign error restored from JSON
		coded, _ = errors.AsType[*Error](coded.Cause)
	}
	if coded != nil {
		if error(coded) == err { //nolint:errorlint // identity: nothing was wrapped around it
			return coded
		}
		return &Error{Code: coded.Code, Message: err.Error(), Context: coded.Context, Cause: err}
	}
	code, ok := errors.AsType[Code](err)
	switch {
	case ok:
	case errors.Is(err, context.DeadlineExceeded):
		code = Timeout
	case errors.Is(err, context.Canceled):
		code = Cancelled
	default:
		code = fallback
	}
	return &Error{Code: code, Message: err.Error(), Cause: err}
}

// With returns a copy of e that has one more piece of context.
func (e *Error) With(key string, value any) *Error {
	extended := *e
	extended.Context = make(map[string]any, len(e.Context)+1)
	maps.Copy(extended.Context, e.Context)
	extended.Context[key] = value
	return &extended
}

// Error returns the message.
func (e *Error) Error() string {
	if e == nil {
		return "<nil>"
	}
	if e.Message == "" {
		return string(e.Code)
	}
	return e.Message
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.Cause
}

// Is reports whether target is e's code.
func (e *Error) Is(target error) bool {
	code, ok := target.(Code)
	return ok && e != nil && code == e.Code
}
