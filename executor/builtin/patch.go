package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/widgets"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// maxCopiedBytes keeps copy operations from doubling props without end.
const maxCopiedBytes = 16 << 20

// PatchWidget returns the patch_widget tool, which changes a part of a widget's props.
func PatchWidget(options Options) *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name: patchWidgetName,
		Description: "Change a part of a widget that you have shown, by a JSON Patch on its props. All operations apply, or none. " +
			`For example: [{"op": "replace", "path": "/steps/0/status", "value": "done"}, {"op": "add", "path": "/rows/-", "value": {"n": 1}}]`,
		Parameters: toolkit.Object(`
			"widgetId": `+widgetIDSchema+`,
			"patch": {
				"type": "array", "minItems": 1, "maxItems": 1000,
				"items": {
					"type": "object",
					"properties": {
						"op": {"type": "string", "enum": ["add", "remove", "replace", "move", "copy", "test"]},
						"path": {"type": "string", "pattern": "^(/|$)", "description": "A JSON Pointer into the props, such as /title."},
						"value": {"description": "Any JSON, for add, replace and test."},
						"from": {"type": "string", "pattern": "^(/|$)", "description": "For move and copy."}
					},
					"required": ["op", "path"],
					"additionalProperties": false
				}
			}`, "widgetId", "patch"),
	}, newDisplay(options).patch)
}

type patchArgs struct {
	WidgetID string          `json:"widgetId"`
	Patch    json.RawMessage `json:"patch"`
}

func (d display) patch(ctx context.Context, args patchArgs) (executor.ToolResult, error) {
	current, err := changeable(ctx, args.WidgetID)
	if err != nil {
		return executor.ToolResult{}, err
	}
	if t, isBuiltin := d.builtin[current.Type]; isBuiltin {
		props, err := patched(current, args.Patch)
		if err != nil {
			return executor.ToolResult{}, err
		}
		if rereads(t.Name, props, args.Patch) {
			allColumns := choseColumns(current) && !touches(args.Patch, "columns")
			return d.refill(ctx, current, props, allColumns)
		}
		if err = widgets.CheckShape(t, props); err == nil {
			err = widgets.CheckMeaning(t.Name, props)
		}
		if err != nil {
			return executor.ToolResult{}, invalidProps(current.ID, err)
		}
	} else if !slices.ContainsFunc(d.offered, func(t widget.Type) bool { return t.Name == current.Type }) {
		return executor.ToolResult{}, arenaerr.Denied.Errorf("widget %q is a %s, which %s does not offer", current.ID, current.Type, showWidgetName)
	}
	if err := executor.CallFrom(ctx).Widgets.Patch(ctx, current.ID, args.Patch); err != nil {
		return executor.ToolResult{}, err
	}
	return reply(executor.ToolResult{}, shown{WidgetID: current.ID}, widget.Text{Text: "Updated " + current.ID + "."})
}

// rereads reports whether a patch may change which file is shown, or what of it. It
// goes by the patch, not by its effect, which a concurrent patch could alter.
func rereads(widgetType string, after widgets.Props, patch json.RawMessage) bool {
	return widgetType == widgets.File || touches(patch, "source") || after["source"] != nil && touches(patch, "columns", "x", "series")
}

// touches reports whether a patch writes to the props as a whole, or to one of these.
func touches(patch json.RawMessage, names ...string) bool {
	within := func(pointer gjson.Result) bool {
		first, _, _ := strings.Cut(strings.TrimPrefix(pointer.Str, "/"), "/")
		return first == "" || slices.Contains(names, first)
	}
	return slices.ContainsFunc(gjson.ParseBytes(patch).Array(), func(operation gjson.Result) bool {
		op := operation.Get("op").Str
		return op != "test" && within(operation.Get("path")) || op == "move" && within(operation.Get("from"))
	})
}

// patched returns what a patch would make of a widget's props.
func patched(current widget.Instance, patch json.RawMessage) (widgets.Props, error) {
	var after json.RawMessage
	operations, err := jsonpatch.DecodePatch(patch)
	if err == nil {
		after, err = operations.ApplyWithOptions(current.Props, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: maxCopiedBytes})
	}
	if err != nil {
		return nil, arenaerr.From(fmt.Errorf("widget %q: invalid patch: %w", current.ID, err), arenaerr.Validation)
	}
	return propsOf(after)
}

// changeable returns a widget that was put up with show_widget.
func changeable(ctx context.Context, id string) (widget.Instance, error) {
	current, ok := executor.CallFrom(ctx).Widgets.Get(id)
	if !ok {
		return current, arenaerr.NotFound.Errorf("no widget %.128q of %s is mounted; the user may have closed it", id, showWidgetName)
	} else if current.Automatic {
		return current, isRecord(id)
	}
	return current, nil
}
