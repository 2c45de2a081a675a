package errors_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"

	arenaerr "github.com/arena/arena/errors"
)

func TestIsAndAsSeeCodeAndCauses(t *testing.T) {
	cause := &fs.PathError{Op: "open", Path: "log", Err: fs.ErrPermission}
	coded := arenaerr.Storage.Errorf("cannot save: %w", cause)
	err := fmt.Errorf("turn: %w", coded)

	if !errors.Is(err, arenaerr.Storage) || !errors.Is(err, fs.ErrPermission) || errors.Is(err, arenaerr.Timeout) {
		t.Errorf("%v matches the wrong targets", err)
	}
	if got, _ := errors.AsType[*arenaerr.Error](err); got != coded {
		t.Errorf("got %v", got)
	}
	if got, _ := errors.AsType[*fs.PathError](err); got != cause {
		t.Errorf("got cause %v", got)
	}
	if want := "cannot save: open log: permission denied"; coded.Error() != want {
		t.Errorf("got %q, want %q", coded.Error(), want)
	}
}

func TestErrorfKeepsEveryCause(t *testing.T) {
	if err := arenaerr.Internal.Errorf("%w and %w", io.EOF, fs.ErrClosed); !errors.Is(err, io.EOF) || !errors.Is(err, fs.ErrClosed) {
		t.Errorf("%v lost a cause", err)
	}
	if err := arenaerr.Internal.Errorf("%v", io.EOF); err.Cause != nil {
		t.Errorf("got cause %v", err.Cause)
	}
}

func TestFrom(t *testing.T) {
	coded := arenaerr.Denied.Errorf("no").With("tool", "bash")
	if arenaerr.From(nil, arenaerr.Execution) != nil || arenaerr.From(coded, arenaerr.Execution) != coded {
		t.Error("nil and an *Error should come back as they are")
	}
	if got := arenaerr.From(fmt.Errorf("step: %w", coded), arenaerr.Execution); got.Context["tool"] != "bash" {
		t.Errorf("got context %v", got.Context)
	}
	for err, want := range map[error]arenaerr.Code{
		io.EOF:                              arenaerr.Execution,
		context.Canceled:                    arenaerr.Cancelled,
		arenaerr.Busy:                       arenaerr.Busy,
		fmt.Errorf("step: %w", coded):       arenaerr.Denied,
		fmt.Errorf("x: %w", arenaerr.Limit): arenaerr.Limit,
		fmt.Errorf("x: %w", context.DeadlineExceeded):     arenaerr.Timeout,
		&arenaerr.Error{Message: "no code"}:               arenaerr.Execution,
		&arenaerr.Error{Message: "no code", Cause: coded}: arenaerr.Denied,
	} {
		if got := arenaerr.From(err, arenaerr.Execution); got.Code != want || got.Message != err.Error() || !errors.Is(got, err) {
			t.Errorf("%v: got %#v, want code %s", err, got, want)
		}
	}
}

func TestWithLeavesTheOriginalAlone(t *testing.T) {
	first := arenaerr.Validation.Errorf("bad: %w", io.EOF).With("field", "a")
	second := first.With("field", "b").With("tool", "read")
	if !cmp.Equal(first.Context, map[string]any{"field": "a"}) || !cmp.Equal(second.Context, map[string]any{"field": "b", "tool": "read"}) {
		t.Errorf("got %v and %v", first.Context, second.Context)
	}
	if !errors.Is(second, arenaerr.Validation) || !errors.Is(second, io.EOF) || second.Message != first.Message {
		t.Errorf("got %#v", second)
	}
}

func TestBareErrorsStillRead(t *testing.T) {
	var absent *arenaerr.Error
	if absent.Error() != "<nil>" || errors.Is(absent, arenaerr.Timeout) {
		t.Error("a nil *Error should print and match nothing")
	}
	if got := (&arenaerr.Error{Code: arenaerr.Busy}).Error(); got != "busy" {
		t.Errorf("got %q", got)
	}
}
