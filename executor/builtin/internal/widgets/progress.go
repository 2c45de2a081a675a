package widgets

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/widget"
)

// The statuses of a progress or output widget.
const (
	Running = "running"
	Done    = "done"
	Failed  = "failed"

	statusProperty = `"status": {"enum": ["running", "done", "failed"]}`
)

func progressType() widget.Type {
	step := object(`"label": {"type": "string"}, "status": {"enum": ["pending", "running", "done", "failed"]}`, "label", "status")
	return widget.Type{
		Name: Progress,
		Description: `How far a long task is; keep it current with patch_widget. {value?: 0 to 1, status?: "running"|"done"|"failed", message?, ` +
			`steps?: [{label, status: "pending"|"running"|"done"|"failed"}]}`,
		Props: propsSchema(statusProperty + `,
			"value": {"type": "number", "minimum": 0, "maximum": 1},
			"message": {"type": "string"},
			"steps": {"type": "array", "maxItems": 200, "items": ` + step + `}`),
		State: stateSchema(""),
		Text:  progressText,
	}
}

func progressText(props json.RawMessage) string {
	progress := gjson.ParseBytes(props)
	line := "Progress: " + cmp.Or(progress.Get("status").Str, Running)
	if value := progress.Get("value"); value.Exists() {
		line += fmt.Sprintf(", %.0f%%", value.Num*100)
	}
	var steps []string
	for _, step := range progress.Get("steps").Array() {
		steps = append(steps, inline(step.Get("label"))+" ("+step.Get("status").Str+")")
	}
	return paragraphs(progress, line, opening(escape(progress.Get("message").Str, maxSentenceRunes)), list(steps))
}
