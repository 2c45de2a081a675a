package widgets

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/widget"
)

// OutputProps are the props that an output is mounted with.
type OutputProps struct {
	Command string   `json:"command"`
	Chunks  []string `json:"chunks"`
	Status  string   `json:"status"`
}

func outputType() widget.Type {
	return widget.Type{
		Name:        Output,
		Description: "What a running command prints.",
		Props: propsSchema(statusProperty+`,
			"command": {"type": "string"},
			"chunks": {"type": "array", "items": {"type": "string"}},
			"exitCode": {"type": "integer"},
			"truncated": {"type": "boolean"}`, "command", "chunks", "status"),
		State: stateSchema(collapsedProperty),
		Text:  outputText,
	}
}

// outputText has the output only at the end, since a text form is logged with every change.
func outputText(props json.RawMessage) string {
	output := gjson.ParseBytes(props)
	command, status := inline(output.Get("command")), output.Get("status").Str
	if status == Running {
		return paragraphs(output, "Running: "+command)
	}
	var printed strings.Builder
	for _, chunk := range output.Get("chunks").ForEach {
		printed.WriteString(chunk.Str)
	}
	tail := printed.String()
	if len(tail) > maxBlockBytes {
		tail = "…" + strings.ToValidUTF8(tail[len(tail)-maxBlockBytes:], "")
	}
	end := "Done."
	if code := output.Get("exitCode"); code.Exists() {
		end = "Exit code " + code.String() + "."
	} else if status == Failed {
		end = "Stopped."
	}
	return paragraphs(output, "Ran: "+command, block("text", tail), end)
}
