package export

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/widget"
)

// widget draws tables and charts, and any other type as its text.
func (p *page) widget(instance widget.Instance) {
	props := gjson.ParseBytes(instance.Props)
	p.write(`<figure data-widget="%s"><figcaption>%s</figcaption>`, instance.ID, cmp.Or(props.Get("title").Str, instance.Type))
	defer p.write(`</figure>`)
	switch rows := props.Get("rows").Array(); {
	case instance.Type == "table" && instance.View == nil:
		p.table(fieldsOf(props.Get("columns")), rows)
	case instance.Type == "chart" && instance.View == nil:
		x, series := field{props.Get("x").Str, cmp.Or(props.Get("xLabel").Str, props.Get("x").Str)}, fieldsOf(props.Get("series"))
		p.chart(props, x, series, rows)
		p.write(`<details><summary>Data</summary>`)
		p.table(append([]field{x}, series...), rows)
		p.write(`</details>`)
	default:
		p.write(`%s<details><summary>Data</summary><pre>%s</pre></details>`, markdown(instance.Text), indented(props.Raw))
	}
}

type field struct{ key, label string }

func (f field) of(row gjson.Result) gjson.Result { return row.Get(gjson.Escape(f.key)) }

func fieldsOf(list gjson.Result) (fields []field) {
	for _, f := range list.Array() {
		fields = append(fields, field{f.Get("key").Str, cmp.Or(f.Get("label").Str, f.Get("key").Str)})
	}
	return fields
}

func (p *page) table(columns []field, rows []gjson.Result) {
	p.write(`<div class="scroll"><table><thead><tr>`)
	for _, column := range columns {
		p.write(`<th>%s</th>`, column.label)
	}
	p.write(`</tr></thead><tbody>`)
	for _, row := range rows {
		p.write(`<tr>`)
		for _, column := range columns {
			if cell := column.of(row); cell.Type == gjson.Number {
				p.write(`<td class="number">%s</td>`, cell.Raw)
			} else {
				p.write(`<td>%s</td>`, cell.String())
			}
		}
		p.write(`</tr>`)
	}
	p.write(`</tbody></table></div>`)
}
