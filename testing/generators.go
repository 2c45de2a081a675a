package arenatest

import (
	"encoding/json"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const generatedDepth = 3

// JSONValues generates what encoding/json decodes into an any.
func JSONValues() *rapid.Generator[any] { return jsonValues(generatedDepth) }

func jsonValues(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Float64Range(-1e15, 1e15).AsAny(), rapid.String().AsAny(),
	}
	if depth > 0 {
		inner := jsonValues(depth - 1)
		choices = append(choices, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(rapid.String(), inner, 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

// JSONObjects generates encoded objects, as arguments, props and state are.
func JSONObjects() *rapid.Generator[json.RawMessage] {
	return rapid.Map(rapid.MapOfN(rapid.String(), jsonValues(generatedDepth-1), 0, 4), encodeGenerated)
}

func encodeGenerated(object map[string]any) json.RawMessage {
	encoded, _ := json.Marshal(object) // it holds nothing but JSON values
	return encoded
}

// Descriptors generates descriptors that can be registered. Their parameters are
// all optional, and two of them may have the same name.
func Descriptors() *rapid.Generator[registry.Descriptor] {
	names := rapid.StringMatching(`[a-z][a-z0-9_]{0,11}`)
	property := rapid.Map(rapid.SampledFrom([]string{"string", "number", "integer", "boolean", "array", "object"}),
		func(kind string) map[string]string { return map[string]string{"type": kind} })
	return rapid.Custom(func(t *rapid.T) registry.Descriptor {
		properties := rapid.MapOfN(names, property, 0, 4).Draw(t, "properties")
		readOnly := rapid.Bool().Draw(t, "readOnly")
		return registry.Descriptor{
			Name:        names.Draw(t, "name"),
			Description: rapid.String().Draw(t, "description"),
			Parameters:  encodeGenerated(map[string]any{"type": "object", "properties": properties}),
			Hints:       registry.Hints{ReadOnly: readOnly, Destructive: !readOnly && rapid.Bool().Draw(t, "destructive")},
		}
	})
}

// WidgetConfigs generates well-formed widgets. They share a few ids, each with
// a type of its own, so that a run of them both mounts and updates.
func WidgetConfigs() *rapid.Generator[widget.Config] {
	kinds := rapid.SampledFrom([]widget.Config{
		{ID: "sales", Type: "table"}, {ID: "costs", Type: "table"}, {ID: "trend", Type: "chart"}, {ID: "größe/1", Type: "form"},
	})
	objects := JSONObjects()
	return rapid.Custom(func(t *rapid.T) widget.Config {
		config := kinds.Draw(t, "widget")
		config.Props = objects.Draw(t, "props")
		if rapid.Bool().Draw(t, "has state") {
			config.State = objects.Draw(t, "state")
		}
		return config
	})
}

func contentBlocks() *rapid.Generator[widget.Block] {
	formats := rapid.SampledFrom([]widget.Format{"", widget.Plain, widget.Markdown, widget.HTML})
	texts := rapid.Custom(func(t *rapid.T) widget.Block {
		return widget.Text{Text: rapid.String().Draw(t, "text"), Format: formats.Draw(t, "format")}
	})
	return rapid.OneOf(texts, rapid.Map(WidgetConfigs(), widget.Config.Value))
}

// Contents generates text, widgets and mixtures, of up to five blocks.
func Contents() *rapid.Generator[widget.Content] {
	return rapid.Map(rapid.SliceOfN(contentBlocks(), 0, 5), func(blocks []widget.Block) widget.Content { return blocks })
}

// ReturnValues generates every kind of value that an executor may return: plain
// data, encoded data, a block, content, and whole results, of which some failed.
func ReturnValues() *rapid.Generator[any] {
	values, contents := JSONValues(), Contents()
	results := rapid.Custom(func(t *rapid.T) executor.Result[any] {
		result := executor.Result[any]{Data: values.Draw(t, "data"), StructuredContent: contents.Draw(t, "content")}
		if rapid.Bool().Draw(t, "failed") {
			result.Error = arenaerr.Execution.Errorf("%s", rapid.String().Draw(t, "message"))
		}
		return result
	})
	return rapid.OneOf(values, JSONObjects().AsAny(), contentBlocks().AsAny(), contents.AsAny(), results.AsAny())
}
