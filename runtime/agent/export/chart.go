package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The plot's edges, in a picture of 640 by 280.
const (
	left, right, top, bottom = 70.0, 620.0, 12.0, 250.0

	maxLabels = 8
	colours   = 8 // as in page.css
)

// mark is one value of a series, from its base to its end.
type mark struct {
	row       int
	base, end float64
}

func (p *page) chart(props gjson.Result, x field, series []field, rows []gjson.Result) {
	if len(series) == 0 || len(rows) == 0 {
		return
	}
	kind := props.Get("kind").Str
	p.write(`<svg viewBox="0 0 640 280" role="img" aria-label="%s chart">`, kind)
	var legend []string
	if kind == "pie" {
		legend = p.pie(x, series[0], rows)
	} else {
		p.plot(kind, props.Get("stacked").Bool() && (kind == "bar" || kind == "area"), x, series, rows)
		for _, s := range series {
			legend = append(legend, s.label)
		}
	}
	p.write(`</svg><p class="note">%s`, props.Get("yLabel").Str)
	for i, label := range legend {
		p.write(`<span class="c%d">■</span> %s`, i%colours, label)
	}
	p.write(`</p>`)
}

func (p *page) pie(x, values field, rows []gjson.Result) (legend []string) {
	var total, before float64
	for _, row := range rows {
		total += max(values.of(row).Num, 0)
	}
	for i, row := range rows {
		share := 100 * max(values.of(row).Num, 0) / cmp.Or(total, 1)
		p.write(`<circle class="c%d slice" cx="320" cy="140" r="65" pathLength="100" stroke-dasharray="0 %.2f %.2f 100"/>`, i%colours, before, share)
		before, legend = before+share, append(legend, fmt.Sprintf("%s (%.0f%%)", x.of(row).String(), share))
	}
	return legend
}

// marksOf returns each series' marks, and the range that holds them all and zero.
func marksOf(series []field, rows []gjson.Result, stacked bool) (marks [][]mark, low, high float64) {
	marks = make([][]mark, len(series))
	for r, row := range rows {
		piles := map[bool]float64{} // by whether they hang below zero
		for s, f := range series {
			if value := f.of(row); value.Type == gjson.Number {
				m := mark{r, piles[value.Num < 0], piles[value.Num < 0] + value.Num}
				if stacked {
					piles[value.Num < 0] = m.end
				}
				marks[s], low, high = append(marks[s], m), min(low, m.end), max(high, m.end)
			}
		}
	}
	return marks, low, high
}

// places spreads rows by their x if all have a number there, and else evenly.
func places(x field, rows []gjson.Result, evenly bool) (at []float64) {
	for _, row := range rows {
		value := x.of(row)
		at, evenly = append(at, value.Num), evenly || value.Type != gjson.Number
	}
	low, high := slices.Min(at), slices.Max(at)
	for i := range at {
		share := (float64(i) + 0.5) / float64(len(at))
		if !evenly && high > low {
			share = (at[i] - low) / (high - low)
		}
		at[i] = left + share*(right-left)
	}
	return at
}

func (p *page) plot(kind string, stacked bool, x field, series []field, rows []gjson.Result) {
	marks, low, high := marksOf(series, rows, stacked)
	at := places(x, rows, kind == "bar")
	y := func(value float64) float64 { return bottom - (value-low)/cmp.Or(high-low, 1)*(bottom-top) }
	for _, value := range []float64{low, (low + high) / 2, high} {
		p.write(`<path class="grid" d="M%g %.1f H%g"/><text x="%g" y="%.1f" text-anchor="end">%.6g</text>`, left, y(value), right, left-6, y(value)+4, value)
	}
	for r := 0; r < len(rows); r += (len(rows) + maxLabels - 1) / maxLabels {
		p.write(`<text x="%.1f" y="270" text-anchor="middle">%s</text>`, at[r], fmt.Sprintf("%.12s", x.of(rows[r]).String()))
	}
	slot := 0.8 * (right - left) / float64(len(rows))
	for s, own := range marks {
		p.write(`<g class="c%d">`, s%colours)
		var line strings.Builder
		for i, m := range own {
			if kind == "bar" {
				width, offset := slot, 0.0
				if !stacked {
					width = slot / float64(len(series))
					offset = width * float64(s)
				}
				p.write(`<rect x="%.1f" y="%.1f" width="%.2f" height="%.1f"/>`, at[m.row]-slot/2+offset, min(y(m.base), y(m.end)), width, math.Abs(y(m.base)-y(m.end)))
				continue
			}
			p.write(`<circle cx="%.1f" cy="%.1f" r="3"/>`, at[m.row], y(m.end))
			if kind == "scatter" || i == 0 || own[i-1].row != m.row-1 { // null is a gap
				continue
			}
			last := own[i-1]
			segment := fmt.Sprintf("M%.1f %.1f L%.1f %.1f", at[last.row], y(last.end), at[m.row], y(m.end))
			if line.WriteString(segment); kind == "area" {
				p.write(`<path opacity=".25" d="%s V%.1f L%.1f %.1f Z"/>`, segment, y(m.base), at[last.row], y(last.base))
			}
		}
		p.write(`<path class="line" d="%s"/></g>`, line.String())
	}
}
