// Package script reads a bash command line as a list of the things it does, and
// matches those against command patterns. It runs and expands nothing.
package script

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBytes = 128 << 10
	maxDepth = 16 // of commands run by commands
)

// Action is a class of things that a line does.
type Action int

// The actions of a line.
const (
	Run    Action = iota // runs a command
	Read                 // redirects input from a file
	Write                // redirects output to a file
	Other                // sets a variable, expands a value or defines a function
	Hidden               // may run a command that cannot be told from the line
)

// Step is one thing that a line does.
type Step struct {
	Action Action
	Words  []Word // the command, the file, or the values that are set
	Source string // the part of the line that it comes from

	assigns []Word // the variables set for this command alone
	outer   *Step  // the command of the line itself that runs this one, if any
	index   int    // the word of outer where this step is written
}

// Line is what a command line does.
type Line struct {
	Steps []Step
	Moves bool  // it changes folder, so its relative paths may lead anywhere
	Err   error // why it could not be parsed; Steps then has a Hidden one
}

// Parse reads text as bash would.
func Parse(text string) *Line {
	line := new(Line)
	line.Err = reader{line: line}.script(text)
	return line
}

// reader adds steps to a line. It is copied on the way into a nested command.
type reader struct {
	line   *Line
	text   string // the script being read
	source string
	outer  *Step
	index  int
	fixed  bool // inside a nested script, all of which is one word of outer
	depth  int
}

func parse(text string) (*syntax.File, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("it is longer than %d KB", maxBytes>>10)
	}
	return syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(text), "")
}

func (r reader) script(text string) error {
	r.text, r.source = text, text
	file, err := parse(text)
	if err != nil {
		r.add(Hidden)
		return err
	}
	if readsDifferently(text) {
		r.add(Hidden)
	}
	syntax.Walk(file, r.visit)
	return nil
}

// readsDifferently reports whether bash may split text in another way than the
// parser does: at a carriage return or NUL, or where a backslash joins two lines
// within a word or a here-document.
func readsDifferently(text string) bool {
	joins := strings.Count(text, "\\\n")
	return strings.ContainsAny(text, "\r\x00") || joins > strings.Count(text, " \\\n") || joins > 0 && strings.Contains(text, "<<")
}

func (r reader) add(action Action, words ...Word) {
	r.line.Steps = append(r.line.Steps, Step{Action: action, Words: words, Source: r.source, outer: r.outer, index: r.index})
}

func (r reader) at(node syntax.Node) reader {
	if from, to := int(node.Pos().Offset()), int(node.End().Offset()); from < to && to <= len(r.text) {
		r.source = r.text[from:to]
	}
	return r
}

// visit lists the syntax that does nothing by itself, so that whatever it does
// not know is a step that no pattern allows.
func (r reader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.Stmt, *syntax.Subshell, *syntax.Block, *syntax.TimeClause,
		*syntax.IfClause, *syntax.WhileClause, *syntax.CaseClause, *syntax.CaseItem,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.Assign:
	case *syntax.Comment:
		if !r.isPlainComment(node) {
			r.at(node).add(Hidden)
		}
	case *syntax.BinaryCmd:
		if _, timed := node.Y.Cmd.(*syntax.TimeClause); timed && node.Op != syntax.AndStmt && node.Op != syntax.OrStmt {
			r.at(node.Y).add(Other) // after a pipe, time is a program
		}
	case *syntax.CallExpr:
		r.at(node).call(node)
	case *syntax.Redirect:
		r.at(node).redirect(node)
	case *syntax.DeclClause:
		words := append([]Word{{Text: node.Variant.Value}}, assignments(node.Args)...)
		r.at(node).add(Run, words...)
		r.at(node).add(Other)
	case *syntax.WordIter:
		r.at(node).add(Other, r.words(node.Items)...)
	case *syntax.ParamExp:
		if node.Exp != nil && node.Exp.Op == syntax.OtherParamOps { // ${x@P} runs what x holds
			r.at(node).add(Hidden)
		}
		r.at(node).add(Other)
	case *syntax.ExtGlob:
		if strings.ContainsAny(node.Pattern.Value, "$`<>") { // the parser does not look inside
			r.at(node).add(Hidden)
		}
		r.at(node).add(Other)
	case syntax.Command, syntax.WordPart:
		r.at(node).add(Other)
	default:
		r.add(Other)
	}
	return true
}

// isPlainComment reports whether bash surely agrees on where a comment starts and
// ends. To it, a # within a word starts none, and a backslash continues none.
func (r reader) isPlainComment(node *syntax.Comment) bool {
	before := r.text[:min(int(node.Hash.Offset()), len(r.text))]
	return (before == "" || strings.TrimRight(before, " \t\n") != before) && !strings.HasSuffix(strings.TrimSuffix(node.Text, "\n"), `\`)
}

func (r reader) words(nodes []*syntax.Word) []Word {
	words := make([]Word, len(nodes))
	for i, node := range nodes {
		words[i] = readWord(node)
		if words[i].index = i; r.fixed {
			words[i].index = r.index
		}
	}
	return words
}

// assignments reads each as the word NAME=value.
func assignments(nodes []*syntax.Assign) []Word {
	var words []Word
	for _, node := range nodes {
		var w Word
		if node.Value != nil {
			w = readWord(node.Value)
		}
		if node.Name != nil {
			name := node.Name.Value
			if !node.Naked {
				name += "="
			}
			w.Text, w.glob = name+w.Text, name+w.glob
		}
		if node.Append || node.Index != nil || node.Array != nil {
			w.Kind = Unknown
		}
		words = append(words, w)
	}
	return words
}

func (r reader) call(node *syntax.CallExpr) {
	if len(node.Args) == 0 {
		r.add(Other, assignments(node.Assigns)...)
		return
	}
	r.command(assignments(node.Assigns), r.words(node.Args))
}

// command adds a command, and whatever it runs in turn.
func (r reader) command(assigns, words []Word) {
	step := Step{Action: Run, Words: words, Source: r.source, assigns: assigns, outer: r.outer, index: words[0].index}
	if r.depth++; words[0].Kind != Literal || r.depth > maxDepth {
		step.Action = Hidden
	}
	r.line.Steps = append(r.line.Steps, step)
	if step.Action == Hidden {
		return
	}
	if r.outer == nil {
		r.outer = &step
	}
	r.index = words[len(words)-1].index
	r.unwrap(words[0].program(), words[1:])
}

func (r reader) redirect(node *syntax.Redirect) {
	if node.N != nil && !isNumber(node.N.Value) { // {name}>file sets a variable
		r.add(Other)
	}
	target := readWord(node.Word)
	switch node.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return
	case syntax.DplIn, syntax.DplOut:
		if target.Kind == Literal && (target.Text == "-" || isNumber(target.Text)) {
			return
		}
	}
	switch {
	case target.Kind == Literal && target.Text == "/dev/null":
	case node.Op == syntax.RdrIn:
		r.add(Read, target)
	case node.Op == syntax.DplOut: // bash expands this target twice
		r.add(Write, target)
		r.add(Other)
	default:
		r.add(Write, target)
	}
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// Operands returns the words of the step that may name files.
func (s *Step) Operands() []Word {
	if len(s.assigns) == 0 {
		return s.Words
	}
	return append(s.assigns[:len(s.assigns):len(s.assigns)], s.Words...)
}

// MayWrite reports whether the step may change the files that it names.
func (s *Step) MayWrite() bool {
	if s.Action != Run {
		return s.Action != Read
	}
	switch s.Words[0].program() {
	case "cat", "head", "tail", "ls", "stat", "wc", "grep", "rg", "diff", "cmp", "jq", "du", "test", "[", "echo":
		return false
	}
	return true
}
