package worker

import (
	"slices"
	"sort"
	"time"

	"github.com/dop251/goja"
)

const maxDelayMilliseconds = 1<<31 - 1

type timers struct {
	count int64
	queue []timer // the earliest first; bounded by the limit on memory
}

type timer struct {
	id        int64
	due       time.Time
	callback  goja.Callable
	arguments []goja.Value
}

func (r *run) setTimeout(call goja.FunctionCall) goja.Value {
	callback, ok := goja.AssertFunction(call.Argument(0))
	if !ok {
		panic(r.vm.NewTypeError("setTimeout needs a function"))
	}
	delay := time.Duration(min(max(call.Argument(1).ToInteger(), 0), maxDelayMilliseconds)) * time.Millisecond
	t := &r.timers
	t.count++
	added := timer{t.count, time.Now().Add(delay), callback, slices.Clone(call.Arguments[min(2, len(call.Arguments)):])}
	place := sort.Search(len(t.queue), func(i int) bool { return t.queue[i].due.After(added.due) })
	t.queue = slices.Insert(t.queue, place, added)
	return r.vm.ToValue(added.id)
}

func (r *run) clearTimeout(call goja.FunctionCall) goja.Value {
	id := call.Argument(0).ToInteger()
	r.timers.queue = slices.DeleteFunc(r.timers.queue, func(t timer) bool { return t.id == id })
	return goja.Undefined()
}

func (r *run) fireTimer() {
	first := r.timers.queue[0]
	r.timers.queue[0], r.timers.queue = timer{}, r.timers.queue[1:]
	must(first.callback(goja.Undefined(), first.arguments...))
}
