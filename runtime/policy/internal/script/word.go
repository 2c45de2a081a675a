package script

import (
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// Kind says how much is known of a word before the shell runs.
type Kind int

// The kinds of words, from the best known to the least.
const (
	Literal Kind = iota
	Glob         // the names of files that match it
	Unknown      // any number of words, with any text
)

// Word is one word of a command.
type Word struct {
	Text string // without quotes, and with * in place of each expansion
	Kind Kind

	glob  string // Text, with what was quoted escaped
	index int    // its place in the outermost command
}

func readWord(node *syntax.Word) Word {
	var r wordReader
	for _, part := range node.Parts {
		r.part(part, false)
	}
	w := Word{Text: r.text.String(), Kind: r.kind, glob: r.glob.String()}
	switch {
	case strings.Contains(w.glob, "{") && syntax.SplitBraces(&syntax.Word{Parts: node.Parts}) && r.braceList():
		w.Kind = Unknown
	case strings.HasPrefix(w.Text, "~") && w.Text != "~" && !strings.HasPrefix(w.Text, "~/"):
		w.Kind = Unknown // ~user, ~+ or ~-
	case w.Kind == Literal && r.bracket && strings.Contains(w.Text, "]"):
		w.Kind = Glob
	}
	return w
}

type wordReader struct {
	text, glob strings.Builder
	kind       Kind
	bracket    bool // an unquoted [ was seen
}

// braceList tells {a,b} and {1..3} from the {} of find and the @{1} of git.
func (r *wordReader) braceList() bool {
	return strings.Contains(r.text.String(), ",") || strings.Contains(r.text.String(), "..")
}

func (r *wordReader) part(node syntax.WordPart, quoted bool) {
	switch node := node.(type) {
	case *syntax.Lit:
		r.literal(node.Value, quoted)
		return
	case *syntax.SglQuoted:
		if !node.Dollar || !strings.Contains(node.Value, `\`) {
			r.verbatim(node.Value)
			return
		}
	case *syntax.DblQuoted:
		if !node.Dollar {
			for _, inner := range node.Parts {
				r.part(inner, true)
			}
			return
		}
	}
	r.kind = Unknown
	r.text.WriteByte('*')
}

func (r *wordReader) literal(text string, quoted bool) {
	for text != "" {
		plain, rest, escaped := strings.Cut(text, `\`)
		if quoted {
			r.verbatim(plain)
		} else {
			r.unquoted(plain)
		}
		if escaped && rest != "" && (!quoted || strings.ContainsAny(rest[:1], "$`\"\\")) {
			r.verbatim(rest[:1])
			rest = rest[1:]
		} else if escaped {
			r.verbatim(`\`)
		}
		text = rest
	}
}

func (r *wordReader) unquoted(text string) {
	if strings.ContainsAny(text, "*?") {
		r.kind = max(r.kind, Glob)
	}
	r.bracket = r.bracket || strings.Contains(text, "[")
	r.text.WriteString(text)
	r.glob.WriteString(text)
}

func (r *wordReader) verbatim(text string) {
	r.text.WriteString(text)
	r.glob.WriteString(pattern.QuoteMeta(text, 0))
}

// program returns the name by which a program is recognised wherever it lies.
func (w Word) program() string {
	name := w.Text[strings.LastIndexAny(w.Text, `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(name), ".exe")
}
