package widgets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// The bounds of a text form. The widget itself has none of them.
const (
	maxTextRows    = 50
	maxTextColumns = 20
	maxInlineRunes = 120
	maxBodyBytes   = 6000 // leaves room for a title and a last line in the runtime's 8 KB
	maxBlockBytes  = 4000
)

// paragraphs joins the title, if there is one, and those parts that are not empty.
func paragraphs(props gjson.Result, parts ...string) string {
	if title := inline(props.Get("title")); title != "" {
		parts = append([]string{"**" + title + "**"}, parts...)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// inline returns a value as one short line that means nothing to Markdown or to
// a terminal. A number keeps the digits that it was written with.
func inline(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return escape(value.Str, maxInlineRunes)
	}
	return escape(value.Raw, maxInlineRunes)
}

func escape(words string, limit int) string {
	words = strings.Join(strings.FieldsFunc(words, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	var out strings.Builder
	count := 0
	for _, r := range words {
		if count++; count > limit {
			return out.String() + "…"
		}
		if strings.ContainsRune("\\`*_~[]<>|&$", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// opening keeps escaped text that starts a line from being a heading, rule or list.
func opening(text string) string {
	rest := strings.TrimLeft(text, "0123456789")
	markers := "#+-="
	if rest != text {
		markers = ".)"
	}
	if rest == "" || !strings.ContainsRune(markers, rune(rest[0])) {
		return text
	}
	return text[:len(text)-len(rest)] + `\` + rest
}

// block fences text so that nothing in it can close the fence.
func block(language, text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	if text = strings.TrimRight(text, "\n"); text == "" {
		return ""
	}
	const longestFence = 16
	fence := "```"
	for len(fence) < longestFence && strings.Contains(text, fence) {
		fence += "`"
	}
	for strings.Contains(text, fence) {
		text = strings.ReplaceAll(text, fence, fence[1:]+"…")
	}
	return fence + language + "\n" + text + "\n" + fence
}

// Head returns the whole characters in the first limit bytes of text.
func Head(text string, limit int) (head string, cut bool) {
	if len(text) <= limit {
		return text, false
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit], true
}

// list returns as many items as fit, and says how many do not.
func list(items []string) string {
	var out strings.Builder
	for i, item := range items {
		if i == maxTextRows || out.Len()+len(item) > maxBlockBytes {
			fmt.Fprintf(&out, "- and %d more", len(items)-i)
			break
		}
		out.WriteString("- " + opening(item) + "\n")
	}
	return strings.TrimSuffix(out.String(), "\n")
}

type column struct{ key, heading string }

func columnsOf(fields gjson.Result) (columns []column) {
	for _, field := range fields.Array() {
		columns = append(columns, column{field.Get("key").Str, cmp.Or(inline(field.Get("label")), inline(field.Get("key")))})
	}
	return columns
}

// grid returns the top left of a table.
func grid(allColumns []column, allRows gjson.Result) string {
	columns, size := allColumns[:min(len(allColumns), maxTextColumns)], 0
	for i, c := range columns {
		if size += len(c.heading); size > maxBlockBytes {
			columns = columns[:i]
			break
		}
	}
	line := func(cell func(column) string) string {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = cell(c)
		}
		return "| " + strings.Join(cells, " | ") + " |"
	}
	text := line(func(c column) string { return c.heading }) + "\n" + line(func(column) string { return "---" })
	shown, total := 0, 0
	for _, row := range allRows.ForEach {
		if total++; total > maxTextRows || total > shown+1 {
			continue
		}
		values := row.Map()
		if next := line(func(c column) string { return inline(values[c.key]) }); len(text)+len(next) < maxBodyBytes {
			text, shown = text+"\n"+next, shown+1
		}
	}
	if shown < total || len(columns) < len(allColumns) {
		text += fmt.Sprintf("\n\nShowing %d of %d rows and %d of %d columns.", shown, total, len(columns), len(allColumns))
	}
	return text
}
