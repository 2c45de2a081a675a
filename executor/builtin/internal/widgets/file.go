package widgets

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/widget"
)

func fileType() widget.Type {
	return widget.Type{
		Name:        File,
		Description: "A workspace file, to preview and download. {path}",
		Props: propsSchema(`
			"path": {"type": "string", "minLength": 1},
			"name": {"type": "string"},
			"mimeType": {"type": "string"},
			"size": {"type": "integer", "minimum": 0}`, "path"),
		State: stateSchema(""),
		Grant: fileGrant,
		Text:  fileText,
	}
}

// fileGrant checks the path itself, since any tool may show this type.
func fileGrant(config widget.Config) widget.Grant {
	path := gjson.GetBytes(config.Props, "path").Str
	if !workspace.Servable(path) {
		return widget.Grant{}
	}
	return grantOf("read_file", "path", path)
}

func fileText(props json.RawMessage) string {
	file := gjson.ParseBytes(props)
	line := "File: " + inline(file.Get("path"))
	if mediaType, size := file.Get("mimeType"), file.Get("size"); mediaType.Exists() && size.Exists() {
		line += fmt.Sprintf(" (%s, %d bytes)", inline(mediaType), size.Int())
	}
	return paragraphs(file, line)
}
