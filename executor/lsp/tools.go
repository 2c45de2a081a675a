package lsp

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
)

const (
	maxResults = 200

	pathSchema     = `"path": {"type": "string", "minLength": 1}`
	positionSchema = pathSchema + `, "line": {"type": "integer", "minimum": 1, "maximum": 100000000},
		"symbol": {"type": "string", "minLength": 1, "maxLength": 500, "description": "The name on that line."},
		"column": {"type": "integer", "minimum": 1, "maximum": 100000000, "description": "In place of symbol: its place in characters, from 1."}`
)

type position struct {
	Path   string  `json:"path"`
	Line   float64 `json:"line"` // to JSON Schema, 3.0 is an integer too
	Column float64 `json:"column"`
	Symbol string  `json:"symbol"`
}

// Tools returns lsp_diagnostics, lsp_definition, lsp_references and lsp_hover, ready
// for an [executor.Mux].
func (p *Pool) Tools() []executor.ToolExecutor {
	describe := func(name, description, schema string, required ...string) registry.Descriptor {
		return registry.Descriptor{
			Name: name, Description: description, Parameters: toolkit.Object(schema, required...), Hints: registry.Hints{ReadOnly: true, Timeout: answerTime},
		}
	}
	locating := func(method string) func(context.Context, position) (locations, error) {
		return func(ctx context.Context, at position) (locations, error) {
			return ask(ctx, p, at.Path, func(s *server, d *document) (locations, error) {
				reply, err := s.callAt(ctx, method, d, at)
				return s.locations(reply), err
			})
		}
	}
	return []executor.ToolExecutor{
		toolkit.New(describe("lsp_diagnostics", "Get a source file's errors and warnings from its language server, without a build.", pathSchema, "path"),
			func(ctx context.Context, at position) (diagnostics, error) {
				return ask(ctx, p, at.Path, func(s *server, d *document) (diagnostics, error) { return s.diagnose(ctx, d) })
			}),
		toolkit.New(describe("lsp_definition", "Find where a name in a source file is defined.", positionSchema, "path", "line"), locating("textDocument/definition")),
		toolkit.New(describe("lsp_references", "Find every use of a name in a source file.", positionSchema, "path", "line"), locating("textDocument/references")),
		toolkit.New(describe("lsp_hover", "Get the type and documentation of a name in a source file.", positionSchema, "path", "line"),
			func(ctx context.Context, at position) (map[string]string, error) {
				return ask(ctx, p, at.Path, func(s *server, d *document) (map[string]string, error) {
					reply, err := s.callAt(ctx, "textDocument/hover", d, at)
					if err != nil {
						return nil, err
					}
					return map[string]string{"text": hoverText(reply)}, nil
				})
			}),
	}
}

func (s *server) callAt(ctx context.Context, method string, d *document, at position) (gjson.Result, error) {
	before, err := d.before(at)
	if err != nil {
		return gjson.Result{}, err
	}
	return s.call(ctx, method, object{
		"textDocument": object{"uri": d.uri}, "context": object{"includeDeclaration": true},
		"position": object{"line": int(at.Line) - 1, "character": len(utf16.Encode([]rune(before)))},
	})
}

// before returns the part of a line that comes before a position.
func (d *document) before(at position) (string, error) {
	if int(at.Line) > len(d.lines) {
		return "", arenaerr.Validation.Errorf("%s has only %d lines", d.rel, len(d.lines))
	}
	line := d.lines[int(at.Line)-1]
	if at.Symbol == "" {
		if characters := []rune(line); at.Column > 0 && int(at.Column) <= len(characters)+1 {
			return string(characters[:int(at.Column)-1]), nil
		}
		return "", arenaerr.Validation.Errorf("give symbol, or a column within line %d, which is %.200q", int(at.Line), line)
	}
	const edge = `[^\pL\pN_$]`
	found := regexp.MustCompile(`(?:^|` + edge + `)(` + regexp.QuoteMeta(at.Symbol) + `)(?:$|` + edge + `)`).FindStringSubmatchIndex(line)
	if found == nil {
		return "", arenaerr.Validation.Errorf("%q is not on line %d, which is %.200q", at.Symbol, int(at.Line), line)
	}
	return line[:found[2]+strings.LastIndexByte(at.Symbol, '.')+1], nil // of a.b, b is meant
}

type location struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text,omitempty"` // the line, of a source file in the workspace
}

type locations struct {
	Locations []location `json:"locations"`
	Omitted   int        `json:"omitted,omitempty"`
}

func (s *server) locations(reply gjson.Result) locations {
	found := []location{}
	for _, item := range reply.Array() { // one location counts as a list of one
		start := item.Get("range.start")
		found = append(found, location{Path: s.nameOf(item.Get("uri").Str), Line: int(start.Get("line").Int()) + 1, Column: int(start.Get("character").Int()) + 1})
	}
	slices.SortFunc(found, func(a, b location) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column) })
	kept := found[:min(len(found), maxResults)]
	var d *document
	for i := range kept {
		l := &kept[i]
		if i == 0 || kept[i-1].Path != l.Path {
			d, _ = readDocument(s.workspace, l.Path) // nil for one outside
		}
		if d != nil && s.config.languageOf(l.Path) != "" && l.Line > 0 && l.Line <= len(d.lines) {
			l.Column, l.Text = d.column(l.Line-1, l.Column-1), fmt.Sprintf("%.200s", strings.TrimSpace(d.lines[l.Line-1]))
		}
	}
	return locations{kept, len(found) - len(kept)}
}

func hoverText(reply gjson.Result) string {
	var parts []string
	for _, part := range reply.Get("contents").Array() {
		parts = append(parts, cmp.Or(part.Get("value").Str, part.Str))
	}
	return cmp.Or(strings.TrimSpace(strings.Join(parts, "\n\n")), "The language server knows nothing of this place.")
}
