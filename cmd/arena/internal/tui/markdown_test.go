package tui

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/arena/arena/runtime/entry"
)

func TestMarkdownIsLaidOut(t *testing.T) {
	for source, want := range map[string]string{
		"# A *b* `c*d*` ~~e~~":                 "A b c*d* e",
		`a \* &amp; <b> x_y_z`:                 "a * & <b> x_y_z",
		"[here](http://a.b)":                   "here (http://a.b)",
		"- one two three four five six\n  - b": "• one two three four\n  five six\n  • b",
		"9. a\n10. b":                          "9. a\n10. b",
		"- [x] a\n- [ ] b":                     "• [x] a\n• [ ] b",
		"> a\n>\n> b":                          "│ a\n│ \n│ b",
		"```\n\tif *a* {\n```":                 "      if *a* {",
		"a|b\n-|-:\n日本|1":                      "╭──────┬───╮\n│ a    │ b │\n├──────┼───┤\n│ 日本 │ 1 │\n╰──────┴───╯",
		"a|b|c\n-|-|-\nfirst|second|third":     "a: first\nb: second\nc: third",
		"👩\u200d🔬 \u202e &#x1b;":               "👩\u200d🔬 \\u202e \\u001b",
	} {
		if got := ansi.Strip(strings.Join(markdown(source, 20), "\n")); got != want {
			t.Errorf("%q gave\n%s\nwant\n%s", source, got, want)
		}
	}
}

func texts(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40), func(s []string) string { return strings.Join(s, "") })
}

func streamed(width int, deltas ...string) []string {
	log := &transcript{width: width}
	for _, delta := range deltas {
		log.stream(entry.Delta{Lane: entry.Text, Text: delta})
	}
	log.closeRun()
	lines := log.take()
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}

func TestAReplyLooksTheSameHoweverItArrives(t *testing.T) {
	replies := texts("word ", "\n", "\n\n", "# ", "- ", "1. ", "> ", "```\n", "    ", "**", "a|b\n-|-\n", "---\n")
	rapid.Check(t, func(t *rapid.T) {
		reply := replies.Draw(t, "reply")
		if whole, piecemeal := streamed(40, reply), streamed(40, strings.Split(reply, "")...); !slices.Equal(whole, piecemeal) {
			t.Fatalf("whole:\n%q\npiecemeal:\n%q", whole, piecemeal)
		}
	})
}

func TestNoReplyControlsTheTerminal(t *testing.T) {
	ownStyles := regexp.MustCompile(`\x1b\[[\d;]*m`)
	replies := texts("\x1b[8m", "\x1b]52;c;", "\a", "\r", "\b", "\u009b", "\x9b", "\u202e", "&#27;[8m", "&#x9d;", "&rlm;", `\`, "\t", "a", " ",
		"\n", "\n\n", "`", "```", "[", "](", ")", "]: ", "![", "<", "http://", ">", "<div>", "# ", "- ", "|", "a|b\n-|-\n")
	rapid.Check(t, func(t *rapid.T) {
		for _, line := range streamed(rapid.IntRange(1, 60).Draw(t, "width"), replies.Draw(t, "reply")) {
			obeyed := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }
			if strings.Contains(line, "\x1b[8m") || strings.ContainsFunc(ownStyles.ReplaceAllString(line, ""), obeyed) {
				t.Fatalf("a line is %q", line)
			}
		}
	})
}
