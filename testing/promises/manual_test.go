package promises_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const checkout = "../.."

// example is a fenced block that names its language. Those that name none are drawings and lists.
type example struct {
	page, language, text string
	line                 int
}

// check is for the examples whose "PAGE LANGUAGE TEXT" matches, and that no earlier check has taken.
type check struct {
	matches string
	test    func(*testing.T, example) // nil where there is none here
}

var checks = []check{
	{`^\S+ go `, compiles},

	{`^chat-protocol.md sh curl`, chatsByCurl},
	{`^configuration.md sh export`, loadsAsDotEnv},
	{`^configuration.md sh arena|^terminal.md sh source`, runs},
	{`^console.md sh python3`, usesTheBridge},
	{`^\S+ sh `, namesWhatExists},

	{`^(policy|memory|web-tools).md yaml `, loadsAsPolicy},
	{`^(mcp|gateway).md jsonc? \{\s*"mcpServers"`, loadsAsMCPServers},
	{`^code-tools.md json `, loadsAsLanguageServers},
	{`^skills.md markdown `, loadsAsSkill},
	{`^widgets.md json `, showsAWidget},

	{`^scripts.md ts export`, greets},
	{`^scripts.md html `, counts},
	{`^scripts.md js `, runsAsCode},
	{`^agent.md js `, blocksWrites},

	{`^gateway.md json \{"status"`, isAnApproval},
	{`^commands.md json `, isAPage},
	{`^observability.md json `, isALogLine},

	{`^scripts.md ts import view`, nil},             // with its view, in counts
	{`^(ag-ui|ai-sdk|daemon).md js `, nil},          // in testing/interop
	{`^frontends.md (html|tsx) `, nil},              // in testing/browser
	{`^operations.md nginx |^tunnel.md yaml `, nil}, // for other programs
}

func TestTheManualsExamples(t *testing.T) {
	t.Parallel()
	used := map[int]bool{}
	for _, path := range pages(t) {
		for _, e := range examples(t, path) {
			name := fmt.Sprint(e.page, ":", e.line)
			i := slices.IndexFunc(checks, func(c check) bool {
				return regexp.MustCompile(c.matches).MatchString(e.page + " " + e.language + " " + e.text)
			})
			if used[i] = true; i < 0 {
				t.Errorf("the example at %s has no check", name)
			} else if checks[i].test != nil {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					checks[i].test(t, e)
				})
			}
		}
	}
	for i, c := range checks {
		if !used[i] {
			t.Errorf("no example matches %s", c.matches)
		}
	}
}

func pages(t *testing.T) []string {
	return append(glob(t, checkout+"/docs/*.md"), checkout+"/README.md")
}

// parse returns a page's text, and its nodes of one type in their order.
func parse[N ast.Node](t *testing.T, path string) (source []byte, nodes []N) {
	source = []byte(read(t, path))
	page := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	must(t, ast.Walk(page, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if node, ok := n.(N); ok && entering {
			nodes = append(nodes, node)
		}
		return ast.WalkContinue, nil
	}))
	return source, nodes
}

func examples(t *testing.T, path string) (all []example) {
	source, blocks := parse[*ast.FencedCodeBlock](t, path)
	for _, block := range blocks {
		if block.Info != nil {
			line := bytes.Count(source[:block.Info.Segment.Start], []byte("\n")) + 2
			all = append(all, example{filepath.Base(path), string(block.Language(source)), string(block.Lines().Value(source)), line})
		}
	}
	return all
}
