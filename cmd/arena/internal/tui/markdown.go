package tui

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/arena/arena/cmd/arena/internal/terminal"
)

const (
	// maxMarkdownBytes bounds the time that parsing takes. Longer text is shown as it is.
	maxMarkdownBytes = 64 << 10
	maxRuleWidth     = 60
)

var markdownParser = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList)).Parser()
})

// markdown draws anyone's Markdown.
func markdown(source string, width int) []string {
	if len(source) > maxMarkdownBytes {
		return verbatim(source, width)
	}
	d := document(source)
	return d.blocks(markdownParser().Parse(text.NewReader(d)), width, true)
}

// settled returns how much of a growing text is blocks that nothing to come can change.
func settled(source string) int {
	if len(source) > maxMarkdownBytes {
		return 0
	}
	whole := source[:strings.LastIndexByte(source, '\n')+1]
	last := markdownParser().Parse(text.NewReader([]byte(whole))).LastChild()
	if last == nil || last.PreviousSibling() == nil || last.Pos() <= 0 {
		return 0
	}
	return strings.LastIndexByte(whole[:last.Pos()], '\n') + 1
}

type document []byte

func (d document) blocks(parent ast.Node, width int, spaced bool) (lines []string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		block := d.block(node, width)
		if strings.TrimSpace(strings.Join(block, "")) == "" {
			continue
		}
		if spaced && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func (d document) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		return wrap(d.inlines(node), width)
	case *ast.Heading:
		if node.Level <= 2 {
			return wrap(bold.of(accent.of(d.inlines(node))), width)
		}
		return wrap(bold.of(d.inlines(node)), width)
	case *ast.ThematicBreak:
		return []string{faint.of(strings.Repeat("─", min(max(width, minWidth), maxRuleWidth)))}
	case *ast.Blockquote:
		return beside(faint.of("│ "), d.blocks(node, width-2, true))
	case *ast.List:
		return d.list(node, width)
	case *gfm.Table:
		return d.table(node, width)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		code := string(node.Lines().Value(d))
		if fenced, ok := node.(*ast.FencedCodeBlock); ok && string(fenced.Language(d)) == "diff" {
			return beside(margin, diff(code, width-2))
		}
		return beside(margin, yellow.each(verbatim(code, width-2)))
	case *ast.HTMLBlock:
		source := string(node.Lines().Value(d))
		if node.HasClosure() {
			source += string(node.ClosureLine.Value(d))
		}
		return verbatim(source, width)
	}
	return verbatim(string(node.Lines().Value(d)), width)
}

func (d document) list(list *ast.List, width int) (lines []string) {
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		mark := "• "
		if list.IsOrdered() {
			mark = fmt.Sprintf("%d. ", number)
		}
		if !list.IsTight && len(lines) > 0 {
			lines = append(lines, "")
		}
		content := d.blocks(item, width-lipgloss.Width(mark), !list.IsTight)
		if len(content) == 0 {
			content = []string{""}
		}
		lines = append(lines, hang(faint.of(mark), content)...)
	}
	return lines
}

func (d document) table(node *gfm.Table, width int) []string {
	drawn := table.New().Border(lipgloss.RoundedBorder()).BorderStyle(lipgloss.NewStyle().Faint(true))
	drawn.StyleFunc(func(row, column int) lipgloss.Style {
		cell := lipgloss.NewStyle().Padding(0, 1).Bold(row == table.HeaderRow)
		if column < len(node.Alignments) && node.Alignments[column] == gfm.AlignRight {
			return cell.Align(lipgloss.Right)
		}
		return cell
	})
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, d.inlines(cell))
		}
		if row == node.FirstChild() {
			drawn.Headers(cells...)
		} else {
			drawn.Row(cells...)
		}
	}
	laidOut := drawn.String()
	if lipgloss.Width(laidOut) > width {
		if width < minWidth*len(node.Alignments) {
			return d.records(node, width)
		}
		laidOut = drawn.Width(width).String()
	}
	return strings.Split(laidOut, "\n")
}

// records shows a table that has too many columns for the width, a cell to a line.
func (d document) records(node *gfm.Table, width int) (lines []string) {
	header := node.FirstChild()
	for row := header.NextSibling(); row != nil; row = row.NextSibling() {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		for name, cell := header.FirstChild(), row.FirstChild(); name != nil && cell != nil; name, cell = name.NextSibling(), cell.NextSibling() {
			lines = append(lines, wrap(bold.of(d.inlines(name))+": "+d.inlines(cell), width)...)
		}
	}
	return lines
}

func (d document) inlines(parent ast.Node) string {
	var line strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		line.WriteString(d.inline(node))
	}
	return line.String()
}

func (d document) inline(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Text:
		words := string(node.Value(d))
		if !node.IsRaw() { // decoded first, since an entity can spell a control character
			words = html.UnescapeString(string(util.UnescapePunctuations([]byte(words))))
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			words += "\n"
		}
		return untab(terminal.Prose(words))
	case *ast.CodeSpan:
		return yellow.of(d.inlines(node))
	case *ast.Emphasis:
		if node.Level == 1 {
			return italic.of(d.inlines(node))
		}
		return bold.of(d.inlines(node))
	case *gfm.Strikethrough:
		return struck.of(d.inlines(node))
	case *gfm.TaskCheckBox:
		if node.IsChecked {
			return green.of("[x] ")
		}
		return "[ ] "
	case *ast.Link:
		return link(d.inlines(node), node.Destination)
	case *ast.Image:
		return link(cmp.Or(d.inlines(node), "image"), node.Destination)
	case *ast.AutoLink:
		return link("", node.URL(d))
	case *ast.RawHTML:
		return untab(terminal.Prose(string(node.Segments.Value(d))))
	}
	return d.inlines(node)
}

// link always shows where it leads.
func link(label string, destination []byte) string {
	address := terminal.Line(string(destination))
	if label == "" || label == address {
		return underline.of(address)
	}
	return label + " (" + underline.of(address) + ")"
}
