package worker

import (
	"encoding/json"

	"github.com/dop251/goja"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script/internal/wire"
)

// requests are a script's calls and questions. Those beyond the limit on
// parallel ones wait here, where they count against the script's own memory.
type requests struct {
	count  int
	open   map[int]request // sent or queued, by id
	queued []wire.Message
}

type request struct {
	name            string
	stack           []goja.StackFrame
	resolve, reject func(any) error
}

// request returns a promise of the host's reply to message.
func (r *run) request(message wire.Message) goja.Value {
	q := &r.requests
	switch {
	case !r.started:
		panic(r.newError(arenaerr.Execution, "%s can be called only from the tool's function, not while its file loads", message.Name))
	case q.count == r.limits.Calls:
		panic(r.newError(arenaerr.Limit, "a script may make at most %d calls: split the job", r.limits.Calls))
	case q.open == nil:
		q.open = map[int]request{}
	}
	q.count++
	message.ID = q.count
	promise, resolve, reject := r.vm.NewPromise()
	q.open[message.ID] = request{message.Name, r.vm.CaptureCallStack(traceDepth, nil), resolve, reject}
	if len(q.open) > r.limits.ParallelCalls {
		q.queued = append(q.queued, message)
	} else {
		r.send(message)
	}
	return r.vm.ToValue(promise)
}

func (r *run) settle(reply wire.Message) {
	q := &r.requests
	asked := q.open[reply.ID]
	delete(q.open, reply.ID)
	if len(q.queued) > 0 {
		r.send(q.queued[0])
		q.queued[0], q.queued = wire.Message{}, q.queued[1:]
	}
	if reply.Error == nil {
		check(asked.resolve(r.decode(reply.Data)))
		return
	}
	failure := r.newError(reply.Error.Code, "%s failed: %s", asked.name, reply.Error.Message)
	check(failure.Set("data", r.decode(reply.Data)))
	check(failure.Set("stack", failure.String()+trace(asked.stack)))
	check(asked.reject(failure))
}

// toolbox is the global "tools", of which every property is a tool.
type toolbox struct{ *run }

func (t toolbox) Get(name string) goja.Value {
	if !t.Has(name) {
		return nil
	}
	return t.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		arguments := t.encode(call.Argument(0), "the arguments of "+name)
		if arguments == nil {
			arguments = json.RawMessage("{}")
		}
		return t.request(wire.Message{Op: wire.Call, Name: name, Data: arguments})
	})
}

// Has leaves out the names that JavaScript itself looks for on any object.
func (toolbox) Has(name string) bool {
	return name != "then" && name != "toJSON" && name != "toString" && name != "valueOf"
}

func (toolbox) Set(string, goja.Value) bool { return false }
func (toolbox) Delete(string) bool          { return false }
func (toolbox) Keys() []string              { return nil }
