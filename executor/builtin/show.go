package builtin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// WidgetTypes returns the built-in widget types.
func WidgetTypes() []widget.Type { return []widget.Type{tableType()} }

// ShowWidget returns the show_widget tool, which mounts or updates a widget of
// one of the options' types.
func ShowWidget(options Options) *executor.Tool {
	types := options.WidgetTypes
	if len(types) == 0 {
		types = WidgetTypes()
	}
	names := make([]string, len(types))
	for i, widgetType := range types {
		names[i] = widgetType.Name
	}
	enum, _ := json.Marshal(names) // strings always encode

	return newTool(registry.Descriptor{
		Name: "show_widget",
		Description: "Show the user a widget in the conversation. A new widgetId adds a widget; one that you used before " +
			"updates that widget in place and replaces all its props. The user sees the widget, so do not repeat its content in your reply. " +
			"The types are:" + describeTypes(types),
		Parameters: json.RawMessage(`{
			"type": "object",
			"properties": {
				"widgetId": {"type": "string", "minLength": 1, "description": "A short name of your choice, such as sales-by-region."},
				"widgetType": {"type": "string", "enum": ` + string(enum) + `},
				"props": {"type": "object", "description": "What the widget shows, in the form that its type asks for."}
			},
			"required": ["widgetId", "widgetType", "props"],
			"additionalProperties": false
		}`),
	}, showWidget)
}

// describeTypes puts the schemas of props into words for the model. In the tool's
// own schema they would need oneOf, which many providers refuse.
func describeTypes(types []widget.Type) string {
	var out strings.Builder
	for _, widgetType := range types {
		fmt.Fprintf(&out, "\n- %s: %s", widgetType.Name, widgetType.Description)
		var props bytes.Buffer
		if json.Compact(&props, widgetType.Props) == nil { // a type need not have a schema
			fmt.Fprintf(&out, " Schema of props: %s", &props)
		}
	}
	return out.String()
}

func showWidget(_ context.Context, config widget.Config) (executor.ToolResult, error) {
	return reply(executor.ToolResult{}, map[string]string{"status": statusSuccess, "widgetId": config.ID}, config)
}
