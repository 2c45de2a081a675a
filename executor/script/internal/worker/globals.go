package worker

import (
	"encoding/json"
	"strings"

	"github.com/dop251/goja"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script/internal/wire"
)

// installGlobals adds all that a script has beyond the language. Setting a
// property of a fresh object cannot fail.
func (r *run) installGlobals(isFile bool) {
	console, log := r.vm.NewObject(), r.vm.ToValue(r.log)
	for _, level := range []string{"log", "info", "warn", "error", "debug"} {
		_ = console.Set(level, log)
	}
	_ = r.vm.Set("console", console)
	_ = r.vm.Set("tools", r.vm.NewDynamicObject(toolbox{r}))
	_ = r.vm.Set("setTimeout", r.setTimeout)
	_ = r.vm.Set("clearTimeout", r.clearTimeout)
	if !isFile {
		return
	}
	arena := r.vm.NewObject()
	_ = arena.Set("text", r.text)
	_ = arena.Set("widget", r.widget)
	_ = arena.Set("result", r.result)
	_ = arena.Set("progress", r.progress)
	_ = arena.Set("ask", r.ask)
	_ = r.vm.Set("arena", arena)
}

func (r *run) log(call goja.FunctionCall) goja.Value {
	parts := make([]string, len(call.Arguments))
	for i, argument := range call.Arguments {
		parts[i] = r.format(argument)
	}
	r.send(wire.Message{Op: wire.Log, Text: clip(strings.Join(parts, " "), r.limits.LogBytes)})
	return goja.Undefined()
}

func (r *run) progress(call goja.FunctionCall) goja.Value {
	var report executor.Progress
	data := r.export(call.Argument(0), "the report of arena.progress", &report)
	r.send(wire.Message{Op: wire.Progress, Data: data})
	return goja.Undefined()
}

func (r *run) ask(call goja.FunctionCall) goja.Value {
	var questions []executor.Question
	r.export(call.Argument(0), "the questions of arena.ask", &questions)
	if len(questions) == 0 {
		panic(r.vm.NewTypeError("arena.ask needs at least one question"))
	}
	ids := map[string]bool{"": true}
	for _, q := range questions {
		if ids[q.ID] || q.Question == "" || q.Options == nil {
			panic(r.vm.NewTypeError("each question of arena.ask needs an id of its own, a question and a list of options"))
		}
		ids[q.ID] = true
	}
	return r.request(wire.Message{Op: wire.Ask, Name: "arena.ask", Data: must(json.Marshal(questions))})
}
