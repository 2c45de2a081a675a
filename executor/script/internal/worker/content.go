package worker

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/arena/arena/executor/script/internal/wire"
	"github.com/arena/arena/widget"
)

// outcome returns what a script's value stands for. Only the very objects that
// the helpers made are content, so no data can pass for it.
func (r *run) outcome(value goja.Value) (outcome wire.Message) {
	object, _ := value.(*goja.Object)
	if made, ok := r.made[object]; ok {
		outcome = made
	} else if len(r.made) > 0 && slices.ContainsFunc(r.items(value), r.isMade) {
		outcome.Content = r.content(value)
	} else {
		return wire.Message{Data: r.encode(value, "the result")}
	}
	size := len(outcome.Data)
	for _, block := range outcome.Content {
		switch b := block.(type) {
		case widget.Text:
			size += len(b.Text)
		case widget.Config:
			size += len(b.ID) + len(b.Type) + len(b.Props) + len(b.State)
		}
	}
	r.checkSize(size, "the result")
	return outcome
}

func (r *run) isMade(value goja.Value) bool {
	object, _ := value.(*goja.Object)
	_, ok := r.made[object]
	return ok
}

// items returns an array's elements, and any other value by itself.
func (r *run) items(value goja.Value) (items []goja.Value) {
	array, ok := value.(*goja.Object)
	if !ok || array.ClassName() != "Array" {
		return []goja.Value{value}
	}
	for i := range array.Get("length").ToInteger() {
		items = append(items, property(array, strconv.FormatInt(i, 10)))
	}
	return items
}

func (r *run) content(value goja.Value) (content widget.Content) {
	for _, item := range r.items(value) {
		object, _ := item.(*goja.Object)
		switch made, ok := r.made[object]; {
		case goja.IsString(item):
			content = append(content, widget.Text{Text: item.String()})
		case ok && made.Data == nil:
			content = append(content, made.Content...)
		case item.ToBoolean():
			panic(r.vm.NewTypeError("content is made of strings, arena.text() and arena.widget(); to return data too, use arena.result({data, content})"))
		}
	}
	return content
}

// issue returns a new object that stands for made.
func (r *run) issue(made wire.Message) goja.Value {
	if r.made == nil {
		r.made = map[*goja.Object]wire.Message{}
	}
	object := r.vm.NewObject()
	check(object.Set("toJSON", func(goja.FunctionCall) goja.Value {
		panic(r.vm.NewTypeError("text and widgets cannot be part of data: return arena.result({data, content})"))
	}))
	r.made[object] = made
	return object
}

func (r *run) text(call goja.FunctionCall) goja.Value {
	block := widget.Text{Text: call.Argument(0).String()}
	if format := call.Argument(1); !goja.IsUndefined(format) {
		block.Format = widget.Format(format.String())
		if !slices.Contains([]widget.Format{widget.Plain, widget.Markdown, widget.HTML}, block.Format) {
			panic(r.vm.NewTypeError(`the format of arena.text must be "plain", "markdown" or "html"`))
		}
	}
	return r.issue(wire.Message{Content: widget.Content{block}})
}

func (r *run) widget(call goja.FunctionCall) goja.Value {
	if !goja.IsString(call.Argument(0)) || !goja.IsString(call.Argument(1)) {
		panic(r.vm.NewTypeError("arena.widget takes an id, a type's name, props and, if you like, state"))
	}
	return r.issue(wire.Message{Content: widget.Content{widget.Config{
		ID: call.Argument(0).String(), Type: call.Argument(1).String(),
		Props: r.encode(call.Argument(2), "the widget's props"), State: r.encode(call.Argument(3), "the widget's state"),
	}}})
}

func (r *run) result(call goja.FunctionCall) goja.Value {
	var made wire.Message
	parts := call.Argument(0).ToObject(r.vm)
	for _, key := range parts.Keys() {
		switch value := property(parts, key); {
		case goja.IsUndefined(value):
		case key == "data":
			made.Data = r.encode(value, "the result's data")
		case key == "content":
			made.Content = r.content(value)
		default:
			panic(r.vm.NewTypeError("arena.result takes {data, content}, not %q", key))
		}
	}
	return r.issue(made)
}
