package script

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// Match is how surely a pattern holds.
type Match int

// The degrees of a match, from the lowest.
const (
	No Match = iota
	Maybe
	Yes
)

// CompileGlob returns a test of whole texts, in which * also matches slashes and
// line breaks.
func CompileGlob(glob string) (func(string) bool, error) {
	if !strings.ContainsAny(glob, `*?[\`) {
		return func(text string) bool { return text == glob }, nil
	}
	if _, err := path.Match(strings.ReplaceAll(glob, "/", "_"), ""); err != nil {
		return nil, fmt.Errorf("%q is not a valid glob: close each [, or escape it with a backslash", glob)
	}
	expression, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid glob: %w", glob, err)
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid glob: %w", glob, err)
	}
	return compiled.MatchString, nil
}

// Pattern is a simple command whose words may be globs.
type Pattern struct {
	assigns, words []patternWord
	open           bool // it ended in *, which is not among words
	spelled        int  // how many of the first words are no globs
	program        func(string) bool
}

type patternWord struct {
	Word
	matches func(string) bool
}

// Compile reads a pattern such as "go test *".
func Compile(text string) (*Pattern, error) {
	call, err := onlyCommand(text)
	if err != nil {
		return nil, err
	}
	words := reader{}.words(call.Args)
	if strings.HasSuffix(words[0].Text, ",") {
		return nil, errors.New("it has a comma after the name; write several commands as a list, in [ ]")
	}
	p := new(Pattern)
	name := words[0].program()
	if p.program = func(text string) bool { return text == name }; words[0].Kind == Glob {
		if p.program, err = CompileGlob(name); err != nil {
			return nil, err
		}
	}
	if p.open = words[len(words)-1].glob == "*"; p.open {
		words = words[:len(words)-1]
	}
	for p.spelled < len(words) && words[p.spelled].Kind == Literal {
		p.spelled++
	}
	if p.words, err = compileWords(words); err != nil {
		return nil, err
	}
	p.assigns, err = compileWords(assignments(call.Assigns))
	return p, err
}

func onlyCommand(text string) (*syntax.CallExpr, error) {
	file, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("it does not parse: %w", err)
	}
	if len(file.Stmts) == 1 {
		stmt := file.Stmts[0]
		if decl, ok := stmt.Cmd.(*syntax.DeclClause); ok && len(decl.Args) == 0 {
			stmt.Cmd = &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{decl.Variant}}}}
		}
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && len(stmt.Redirs) == 0 && !stmt.Background && !stmt.Negated {
			return call, nil
		}
	}
	return nil, errors.New("it must be one simple command, without pipes, lists, declarations or redirections")
}

func compileWords(words []Word) ([]patternWord, error) {
	compiled := make([]patternWord, len(words))
	for i, w := range words {
		compiled[i] = patternWord{w, func(text string) bool { return text == w.Text }}
		switch w.Kind {
		case Unknown:
			return nil, errors.New("it has an expansion, whose value cannot be known; use * in its place")
		case Glob:
			var err error
			if compiled[i].matches, err = CompileGlob(w.glob); err != nil {
				return nil, err
			}
		}
	}
	return compiled, nil
}

// Allows reports whether the step is the pattern's command, word for word. What
// that command runs in turn is allowed only as far as the pattern spells it out:
// "sudo ls *" allows its ls, and "sudo *" does not.
func (p *Pattern) Allows(s *Step) bool {
	return p.fits(s) || s.outer != nil && s.index < p.spelled && p.fits(s.outer)
}

func (p *Pattern) fits(s *Step) bool {
	if s.Action != Run || len(s.Words) < len(p.words) || !p.open && len(s.Words) > len(p.words) {
		return false
	}
	same := func(want patternWord, w Word) bool { return w.Kind == Literal && want.matches(w.Text) }
	return slices.EqualFunc(p.words, s.Words[:len(p.words)], same) && slices.EqualFunc(p.assigns, s.assigns, same) &&
		allLiteral(s.Words[len(p.words):])
}

// Catches reports whether the step runs the pattern's program, from any folder,
// with the pattern's other words among its arguments.
func (p *Pattern) Catches(s *Step) Match {
	switch {
	case len(p.words) == 0: // the pattern is * alone
		return Yes
	case s.Action == Hidden:
		return Maybe
	case s.Action != Run || !p.program(s.Words[0].program()):
		return No
	}
	match := Yes
	for _, want := range p.words[1:] {
		match = min(match, want.among(s.Words[1:]))
	}
	return match
}

func (want patternWord) among(args []Word) Match {
	match := No
	for _, arg := range args {
		option, _, _ := strings.Cut(arg.Text, "=")
		switch {
		case arg.Kind != Unknown && want.matches(arg.Text), strings.HasPrefix(option, "--") && want.matches(option):
			return Yes
		case arg.Kind == Unknown, arg.Kind == Glob && (want.Kind == Glob || mayExpandTo(arg, want.Text)):
			match = Maybe
		}
	}
	if want.Kind == Literal && hasFlag(want.Word, '-') && !strings.ContainsFunc(want.Text[1:], func(letter rune) bool {
		return !slices.ContainsFunc(args, func(arg Word) bool { return hasFlag(arg, letter) })
	}) {
		return Yes // -rf is also -fr and -r -f
	}
	return match
}

func mayExpandTo(w Word, text string) bool {
	matched, err := path.Match(w.glob, text)
	return matched || err != nil || strings.Contains(w.glob, "[") // classes are written differently there
}
