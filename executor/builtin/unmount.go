package builtin

import (
	"context"
	"encoding/json"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// UnmountWidget returns the unmount_widget tool, which removes a widget.
func UnmountWidget(Options) *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        "unmount_widget",
		Description: "Remove a widget that you have shown and that is of no further use to the user.",
		Parameters:  json.RawMessage(widgetArgsSchema),
	}, unmountWidget)
}

type widgetArgs struct {
	WidgetID string `json:"widgetId"`
}

func unmountWidget(ctx context.Context, args widgetArgs) (executor.ToolResult, error) {
	if _, err := changeable(ctx, args.WidgetID); err != nil {
		return executor.ToolResult{}, err
	}
	if err := executor.CallFrom(ctx).Widgets.Unmount(ctx, args.WidgetID, "removed"); err != nil {
		return executor.ToolResult{}, err
	}
	return reply(executor.ToolResult{}, shown{WidgetID: args.WidgetID}, widget.Text{Text: "Removed " + args.WidgetID + "."})
}
