package builtin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/widgets"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const (
	showWidgetName  = "show_widget"
	patchWidgetName = "patch_widget"

	widgetIDSchema   = `{"type": "string", "minLength": 1, "description": "The id that the widget was shown with."}`
	widgetArgsSchema = `{"type": "object", "properties": {"widgetId": ` + widgetIDSchema + `}, "required": ["widgetId"], "additionalProperties": false}`
)

// WidgetTypes returns the built-in widget types: table, chart, form, diff, file,
// progress and output.
func WidgetTypes() []widget.Type { return widgets.Types() }

// display is what the widget tools share.
type display struct {
	options Options
	offered []widget.Type
	builtin map[string]widget.Type // those of the offered types that are not the host's
}

func newDisplay(options Options) display {
	types := options.WidgetTypes
	if len(types) == 0 {
		types = WidgetTypes()
	}
	d := display{options: options, builtin: map[string]widget.Type{}}
	for _, t := range types {
		if widgets.IsBuiltin(t) {
			if t.Name == widgets.Output {
				continue
			}
			d.builtin[t.Name] = t
		}
		d.offered = append(d.offered, t)
	}
	return d
}

// ShowWidget returns the show_widget tool, which mounts or updates a widget of one
// of the options' types. To show a file or its data, it needs [ReadFile] beside it.
func ShowWidget(options Options) *executor.Tool {
	d := newDisplay(options)
	names := make([]string, len(d.offered))
	for i, t := range d.offered {
		names[i] = t.Name
	}
	enum, _ := json.Marshal(names) // strings always encode

	return toolkit.New(registry.Descriptor{
		Name: showWidgetName,
		Description: "Show the user a widget in the conversation. A new widgetId adds a widget; one that you used before " +
			"updates that widget in place and replaces all its props. The user sees the widget, so do not repeat its content in your reply. " +
			"The types and their props are:" + d.describeTypes(),
		Parameters: toolkit.Object(`
			"widgetId": {"type": "string", "minLength": 1, "description": "A short name of your choice, such as sales-by-region."},
			"widgetType": {"type": "string", "enum": `+string(enum)+`},
			"props": {"type": "object", "description": "What the widget shows, in the form that its type asks for."}`, "widgetId", "widgetType", "props"),
	}, d.show)
}

// describeTypes puts the props into words for the model. In the tool's own schema
// they would need oneOf, which many providers refuse.
func (d display) describeTypes() string {
	var out strings.Builder
	var titled []string
	for _, t := range d.offered {
		fmt.Fprintf(&out, "\n- %s: %s", t.Name, t.Description)
		var props bytes.Buffer
		if _, isBuiltin := d.builtin[t.Name]; isBuiltin {
			titled = append(titled, t.Name)
		} else if json.Compact(&props, t.Props) == nil { // a type need not have a schema
			fmt.Fprintf(&out, " Schema of props: %s", &props)
		}
	}
	if len(titled) > 0 {
		fmt.Fprintf(&out, "\nEach of %s also takes a title.", strings.Join(titled, ", "))
	}
	if d.takesSource(widgets.Table) || d.takesSource(widgets.Chart) {
		out.WriteString(" " + widgets.SourceHelp)
	}
	return out.String()
}

func (d display) takesSource(widgetType string) bool {
	_, isBuiltin := d.builtin[widgetType]
	return isBuiltin && (widgetType == widgets.Table || widgetType == widgets.Chart)
}

// shown is what the model is told of a widget. It claims no success, since the
// runtime may yet refuse the widget, and a failed result keeps its data.
type shown struct {
	WidgetID string         `json:"widgetId"`
	Source   *sourceSummary `json:"source,omitempty"`
}

func (d display) show(ctx context.Context, config widget.Config) (executor.ToolResult, error) {
	if current, ok := executor.CallFrom(ctx).Widgets.Get(config.ID); ok && current.Automatic {
		return executor.ToolResult{}, isRecord(config.ID)
	}
	data := shown{WidgetID: config.ID}
	if t, isBuiltin := d.builtin[config.Type]; isBuiltin {
		props, err := propsOf(config.Props)
		if err == nil {
			config, data.Source, err = d.complete(ctx, config.ID, t, props)
		}
		if err != nil {
			return executor.ToolResult{}, err
		}
	}
	return reply(executor.ToolResult{}, data, config)
}

// complete checks the props of a built-in type, and fills in what they name in the
// workspace. Every path that a widget tool puts in props has come through here.
func (d display) complete(ctx context.Context, id string, t widget.Type, props widgets.Props) (widget.Config, *sourceSummary, error) {
	if err := widgets.CheckShape(t, props); err != nil {
		return widget.Config{}, nil, invalidProps(id, err)
	}
	var summary *sourceSummary
	var err error
	switch {
	case t.Name == widgets.File:
		err = d.fillFile(ctx, props)
	case props["source"] != nil:
		summary, err = d.fillRows(ctx, t.Name, props)
	default:
		err = widgets.CheckMeaning(t.Name, props)
	}
	if err != nil {
		return widget.Config{}, nil, invalidProps(id, err)
	}
	return widget.Config{ID: id, Type: t.Name, Props: toJSON(props)}, summary, nil
}

func propsOf(raw json.RawMessage) (props widgets.Props, err error) {
	if json.Unmarshal(raw, &props) != nil || props == nil {
		return nil, arenaerr.Validation.Errorf("props must be an object")
	}
	return props, nil
}

// toJSON encodes a value that cannot fail to, and leaves < and & at one byte each.
func toJSON(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

func invalidProps(id string, err error) error {
	return arenaerr.From(fmt.Errorf("widget %.128q: invalid props: %w", id, err), arenaerr.Validation)
}

// isRecord refuses a change to an automatic widget, which the user takes for fact.
func isRecord(id string) error {
	return arenaerr.Denied.Errorf("widget %q shows what a tool did, and cannot be changed or removed", id)
}
