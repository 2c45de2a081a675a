package export

import (
	"html"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// converter lacks the two parsers of raw HTML, so tags stay text and are not dropped.
var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := ranked(parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
		parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())
	inlines := ranked(parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser())
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList),
	)
})

func ranked(parsers ...any) (values []util.PrioritizedValue) {
	for i, p := range parsers {
		values = append(values, util.Prioritized(p, 100*(i+1)))
	}
	return values
}

// maxMarkdownBytes bounds the work of parsing, which some texts make quadratic.
const maxMarkdownBytes = 128 << 10

func markdown(text string) markup {
	var out strings.Builder
	if len(text) > maxMarkdownBytes || converter().Convert([]byte(text), &out) != nil {
		return markup("<pre>" + html.EscapeString(text) + "</pre>")
	}
	return markup(out.String())
}
