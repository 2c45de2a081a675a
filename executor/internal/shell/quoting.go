package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	arenaerr "github.com/arena/arena/errors"
)

// How to write the workspace's path so that it stays one piece of text.
const (
	inWord         = `"$` + workspaceVariable + `"`
	inDoubleQuotes = `${` + workspaceVariable + `}`
	inSingleQuotes = `'` + inWord + `'`
	inDollarQuotes = `'` + inWord + `$'`
)

// quote fits each edit to the quoting around it, for a real path that has spaces
// or other characters which mean something to the shell.
func (m mapping) quote(script string, edits []edit) ([]edit, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		// Guessing could split the path, and hand half of it to rm.
		return nil, arenaerr.Validation.Errorf("the command was not run: %w; correct it, or use relative paths in place of %s", err, m.seen)
	}
	inside := func(node syntax.Node, text string) {
		start, end := int(node.Pos().Offset()), int(node.End().Offset())
		first, _ := slices.BinarySearchFunc(edits, start, func(e edit, offset int) int { return cmp.Compare(e.start, offset) })
		for i := first; i < len(edits) && edits[i].start < end; i++ {
			edits[i].text = text
		}
	}
	for i := range edits {
		edits[i].text = inWord
	}

	var nested []edit
	for node := range syntax.Preorder(file) { // outer nodes first, so the innermost decides
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ParamExp:
			inside(node, inWord)
		case *syntax.DblQuoted:
			inside(node, inDoubleQuotes)
		case *syntax.SglQuoted:
			if node.Dollar {
				inside(node, inDollarQuotes)
			} else {
				inside(node, inSingleQuotes)
			}
		case *syntax.Redirect:
			switch {
			case node.Hdoc == nil:
			case strings.ContainsAny(script[node.Word.Pos().Offset():node.Word.End().Offset()], `'"\`):
				inside(node.Hdoc, m.real) // under a quoted delimiter nothing expands
			default:
				inside(node.Hdoc, inDoubleQuotes)
			}
		case *syntax.CallExpr:
			nested = append(nested, m.nestedScripts(node.Args)...)
		}
	}
	edits = append(nested, edits...) // a nested script comes before the edits inside it, and replaces them
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	return edits, nil
}

// nestedScripts maps the quoted scripts in a call such as xargs sh -c '...',
// where a second shell will split the text once more.
func (m mapping) nestedScripts(args []*syntax.Word) []edit {
	var edits []edit
	for i := 2; i < len(args); i++ {
		program, flags, word := path.Base(args[i-2].Lit()), args[i-1].Lit(), args[i]
		isShell := program == "sh" || program == "bash"
		if !isShell || !strings.HasPrefix(flags, "-") || !strings.Contains(flags, "c") || !isQuotedText(word) {
			continue
		}
		script, err := expand.Literal(&expand.Config{}, word)
		if err != nil {
			continue
		}
		if mapped, err := m.toReal(script); err == nil && mapped != script {
			quoted := "'" + strings.ReplaceAll(mapped, "'", `'"'"'`) + "'"
			edits = append(edits, edit{int(word.Pos().Offset()), int(word.End().Offset()), quoted})
		}
	}
	return edits
}

// isQuotedText reports whether word is all in quotes and expands nothing.
func isQuotedText(word *syntax.Word) bool {
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				if _, literal := inner.(*syntax.Lit); !literal {
					return false
				}
			}
		default:
			return false
		}
	}
	return true
}
