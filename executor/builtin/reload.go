package builtin

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/widgets"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// ReloadWidget returns the reload_widget tool, by which a table or chart has its
// source read again. No model is offered it.
func ReloadWidget(options Options) *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        widgets.ReloadTool,
		Description: "Read the source file of a table or chart again.",
		Parameters:  json.RawMessage(widgetArgsSchema),
		Hints:       registry.Hints{ReadOnly: true, WidgetOnly: true},
	}, newDisplay(options).reload)
}

func (d display) reload(ctx context.Context, args widgetArgs) (executor.ToolResult, error) {
	current, err := changeable(ctx, args.WidgetID)
	if err != nil {
		return executor.ToolResult{}, err
	}
	props, err := propsOf(current.Props)
	if err != nil {
		return executor.ToolResult{}, err
	}
	if !d.takesSource(current.Type) || props["source"] == nil {
		return executor.ToolResult{}, arenaerr.Validation.Errorf("widget %q has no source to read again", current.ID)
	}
	return d.refill(ctx, current, props, choseColumns(current))
}

// choseColumns reports whether a table's columns came from its source.
func choseColumns(current widget.Instance) bool {
	return gjson.GetBytes(current.Props, "source.allColumns").Bool()
}

// refill gives a mounted widget new props, with their file read afresh.
func (d display) refill(ctx context.Context, current widget.Instance, props widgets.Props, allColumns bool) (executor.ToolResult, error) {
	if props["source"] != nil {
		delete(props, "rows")
		if allColumns {
			delete(props, "columns")
		}
	}
	config, summary, err := d.complete(ctx, current.ID, d.builtin[current.Type], props)
	if err != nil {
		return executor.ToolResult{}, err
	}
	editor := executor.CallFrom(ctx).Widgets
	if latest, _ := editor.Get(current.ID); !bytes.Equal(latest.Props, current.Props) {
		return executor.ToolResult{}, arenaerr.Conflict.Errorf("widget %q was changed or removed while its file was read; try again", current.ID)
	}
	if !bytes.Equal(config.Props, current.Props) { // or each reload would log the same rows again
		if err := editor.Show(ctx, config); err != nil {
			return executor.ToolResult{}, err
		}
	}
	return reply(executor.ToolResult{}, shown{current.ID, summary}, widget.Text{Text: "Updated " + current.ID + "."})
}
