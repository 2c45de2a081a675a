package widgets

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/widget"
)

const collapsedProperty = `"collapsed": {"type": "boolean"}`

// DiffProps are the props of a diff.
type DiffProps struct {
	Path      string `json:"path"`
	Diff      string `json:"diff"`
	Truncated bool   `json:"truncated,omitempty"`
}

func diffType() widget.Type {
	return widget.Type{
		Name:        Diff,
		Description: "A change that you propose or compare, not one that you made with a file tool. {path, diff: unified diff text}",
		Props:       propsSchema(`"path": {"type": "string"}, "diff": {"type": "string"}, "truncated": {"type": "boolean"}`, "path", "diff"),
		State:       stateSchema(collapsedProperty),
		Text:        diffText,
	}
}

func diffText(props json.RawMessage) string {
	diff := gjson.ParseBytes(props)
	head, cut := Head(diff.Get("diff").Str, maxBlockBytes)
	var note string
	if cut || diff.Get("truncated").Bool() {
		note = "The rest of the diff is left out."
	}
	return paragraphs(diff, "Changes to "+inline(diff.Get("path"))+":", block("diff", head), note)
}
