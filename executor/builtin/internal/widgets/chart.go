package widgets

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/widget"
)

func chartType() widget.Type {
	return widget.Type{
		Name: Chart,
		Description: `{kind: "line"|"bar"|"area"|"pie"|"scatter", x: key, series: [{key, label?}], rows: [{<key>: value}], ` +
			`xLabel?, yLabel?, stacked?: boolean}. A series holds numbers, or null for a gap; a pie has one series.`,
		Props: propsSchema(`
			"kind": {"enum": ["line", "bar", "area", "pie", "scatter"]},
			"x": {"type": "string"},
			"series": `+fieldsSchema()+`,
			"xLabel": {"type": "string"},
			"yLabel": {"type": "string"},
			"stacked": {"type": "boolean"}, `+dataProperties(), "kind", "x", "series", "rows"),
		State: stateSchema(`"hidden": {"type": "array", "items": {"type": "string"}}`),
		Grant: reloadGrant,
		Text:  chartText,
	}
}

func chartText(props json.RawMessage) string {
	chart := gjson.ParseBytes(props)
	kind, x := chart.Get("kind").Str, chart.Get("x")
	columns := append([]column{{x.Str, cmp.Or(inline(chart.Get("xLabel")), inline(x))}}, columnsOf(chart.Get("series"))...)
	caption := strings.ToUpper(kind[:1]) + kind[1:] + " chart"
	if label := inline(chart.Get("yLabel")); label != "" {
		caption += " of " + label
	}
	return paragraphs(chart, caption+":", grid(columns, chart.Get("rows")))
}

func checkChart(props Props) error {
	x, series, rows := gjson.ParseBytes(props["x"]).Str, Keys(props["series"]), gjson.ParseBytes(props["rows"])
	if gjson.ParseBytes(props["kind"]).Str == "pie" && len(series) > 1 {
		return Invalid("series", "a pie has one series, not %d; a stacked bar chart shows several", len(series))
	}
	if !rows.Get("0").Exists() {
		return nil
	}
	found := map[string]bool{}
	for index, row := range rows.ForEach {
		for key, value := range row.ForEach {
			inSeries := slices.Contains(series, key.Str)
			if inSeries && value.Type != gjson.Number && value.Type != gjson.Null {
				return Invalid(fmt.Sprintf("rows[%d].%.100s", index.Int(), key.Str), "a series holds numbers or null, not %.60s", value.Raw)
			}
			if inSeries || key.Str == x {
				found[key.Str] = true
			}
		}
	}
	if !found[x] {
		return notAKey("x", x, rows)
	}
	for i, key := range series {
		if !found[key] {
			return notAKey(fmt.Sprintf("series[%d].key", i), key, rows)
		}
	}
	return nil
}
