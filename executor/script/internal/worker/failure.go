package worker

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxErrorBytes = 8 << 10
	traceDepth    = 16
)

// thrown is the reason of a rejected promise.
type thrown struct{ value goja.Value }

func (thrown) Error() string { return "the script threw a value that cannot be read" }

// explain turns whatever ended a script into an error that names the place.
func (r *run) explain(err error) *arenaerr.Error {
	var (
		interrupted *goja.InterruptedError
		overflow    *goja.StackOverflowError
		exception   *goja.Exception
		rejection   thrown
	)
	switch {
	case errors.As(err, &interrupted):
		return r.program.errorAt(arenaerr.Timeout, trace(interrupted.Stack()), "the script was still running here")
	case errors.Is(err, errTimeUp):
		return r.program.errorAt(arenaerr.Timeout, "", err.Error())
	case errors.As(err, &overflow):
		return r.program.errorAt(arenaerr.Limit, trace(overflow.Stack()),
			fmt.Sprintf("functions call each other more than %d deep: look for endless recursion", r.limits.StackDepth))
	case errors.As(err, &exception):
		return r.explainThrown(exception.Value(), trace(exception.Stack()))
	case errors.As(err, &rejection):
		return r.explainThrown(rejection.value, "")
	}
	return r.program.errorAt(arenaerr.Execution, "", err.Error())
}

func (r *run) explainThrown(value goja.Value, stack string) *arenaerr.Error {
	code, message := arenaerr.Execution, thrown{}.Error()
	// Reading the value runs its getters, which may throw in turn.
	_ = r.enter(func() {
		message = r.format(value)
		if object, ok := value.(*goja.Object); ok {
			stack = property(object, "stack").String() + stack
			code = passedOn(arenaerr.Code(property(object, "code").String()))
		}
	})
	return r.program.errorAt(code, stack, clip(message, maxErrorBytes))
}

// passedOn returns the code of a script that threw an error with this one. Other
// codes would be taken for news of the outer call, such as that it is set aside.
func passedOn(code arenaerr.Code) arenaerr.Code {
	switch code {
	case arenaerr.Validation, arenaerr.Denied, arenaerr.NotFound, arenaerr.Conflict,
		arenaerr.Limit, arenaerr.RateLimited, arenaerr.Timeout:
		return code
	}
	return arenaerr.Execution
}

// newError returns an Error with a code. Its stack is the present one.
func (r *run) newError(code arenaerr.Code, format string, args ...any) *goja.Object {
	object := must(r.vm.New(r.errorType, r.vm.ToValue(fmt.Sprintf(format, args...))))
	check(object.Set("code", string(code)))
	return object
}

func trace(frames []goja.StackFrame) string {
	var text strings.Builder
	for _, frame := range frames[:min(len(frames), traceDepth)] {
		if at := frame.Position(); at.Line > 0 {
			fmt.Fprintf(&text, "\n\tat %s", at)
		}
	}
	return text.String()
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
