package worker

import (
	"bytes"
	"encoding/json"

	"github.com/dop251/goja"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

// encode returns a value's JSON, and nil for undefined. Like all that follows it
// throws, and so runs inside the VM.
func (r *run) encode(value goja.Value, what string) json.RawMessage {
	text := must(r.stringify(goja.Undefined(), value))
	if goja.IsUndefined(text) {
		return nil
	}
	data := json.RawMessage(text.String())
	r.checkSize(len(data), what)
	if err := registry.CheckJSON(data); err != nil {
		panic(r.newError(arenaerr.From(err, arenaerr.Validation).Code, "%s: %v", what, err))
	}
	return data
}

func (r *run) checkSize(size int, what string) {
	if size > r.limits.ValueBytes {
		panic(r.newError(arenaerr.Limit, "%s: %d bytes exceed the limit of %d; pass less", what, size, r.limits.ValueBytes))
	}
}

func (r *run) decode(data json.RawMessage) goja.Value {
	if data == nil {
		return goja.Null()
	}
	return must(r.parse(goja.Undefined(), r.vm.ToValue(string(data))))
}

// export fills target from a value that has no other fields, and returns its JSON.
func (r *run) export(value goja.Value, what string, target any) json.RawMessage {
	data := r.encode(value, what)
	if data == nil {
		panic(r.vm.NewTypeError("%s: a value is needed", what))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		panic(r.vm.NewTypeError("%s: %v", what, err))
	}
	return data
}

// format returns a value as the console shows it.
func (r *run) format(value goja.Value) string {
	if object, ok := value.(*goja.Object); ok && object.ClassName() != "Error" {
		var text goja.Value
		// A value that has no JSON, such as one that holds itself, shows as a string.
		if r.vm.Try(func() { text = must(r.stringify(goja.Undefined(), object)) }) == nil && !goja.IsUndefined(text) {
			return text.String()
		}
	}
	return value.String()
}

// property is Get with undefined for what is absent.
func property(object *goja.Object, name string) goja.Value {
	if value := object.Get(name); value != nil {
		return value
	}
	return goja.Undefined()
}
