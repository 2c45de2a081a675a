package policy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	arenaerr "github.com/arena/arena/errors"
)

// The parser's time and memory grow with the square of a file's depth and width.
const (
	maxFileBytes = 128 << 10
	maxNesting   = 16
	maxIndent    = 200
)

// Load reads the rules in a policy file, as [Parse] does. A file that does not
// exist is NotFound.
func Load(path string) ([]Rule, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, arenaerr.NotFound.Errorf("cannot read the policy: %w", err)
	}
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("cannot read the policy: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("cannot read the policy: %w", err)
	}
	return Parse(path, data)
}

// Parse reads the rules in YAML, or JSON with or without comments, of at most
// 128 KiB. Any mistake refuses them all, with a Configuration error that starts
// with "name:line:" and has both in its context, as "file" and "line".
func Parse(name string, data []byte) ([]Rule, error) {
	if name == "" {
		name = "policy"
	}
	root, err := document(name, data)
	if err != nil || root == nil {
		return nil, err
	}
	d := decoder{file: name}
	rules := d.rules(root)
	if d.err != nil {
		return nil, d.err
	}
	if _, err := compileAll(rules, d.lineOf); err != nil {
		return nil, err
	}
	return rules, nil
}

func refusal(file string, line int, format string, args ...any) error {
	return arenaerr.Configuration.Errorf("%s:%d: %s", file, line, fmt.Sprintf(format, args...)).With("file", file).With("line", line)
}

// document returns the file's one document, or nil if it has only comments.
func document(name string, data []byte) (ast.Node, error) {
	if len(data) > maxFileBytes {
		return nil, refusal(name, 1, "the file is larger than %d KiB; use globs in place of long lists", maxFileBytes>>10)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, refusal(name, 1, "%v; save the file as UTF-8", err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	if i := strings.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError }); i >= 0 {
		return nil, refusal(name, 1+strings.Count(text[:i], "\n"), "this is not UTF-8 text; save the file as UTF-8")
	}
	if strings.TrimSpace(text) == "" { // as a failed save leaves it, with every deny gone
		return nil, refusal(name, 1, `the file is empty; to have no rules, write "rules: []"`)
	}
	if i := strings.Index(text, ":\u00a0"); i >= 0 {
		return nil, refusal(name, 1+strings.Count(text[:i], "\n"), "a no-break space follows the colon; retype it")
	}
	tokens, err := tokenize(name, text)
	if err != nil {
		return nil, err
	}
	if err := checkTokens(name, tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, refusal(name, syntax.GetToken().Position.Line, "%s", syntax.GetMessage())
	}
	if err != nil {
		return nil, refusal(name, 1, "%v", err)
	}
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body != nil && !directive {
			return doc.Body, nil
		}
	}
	return nil, nil
}

// tokenize reads JSON with comments as the YAML that it is without them. Elsewhere
// such a comment would become part of a value, and its rule would never match.
func tokenize(name, text string) (token.Tokens, error) {
	plain, notJSON := hujson.Standardize([]byte(text + "\n")) // it keeps every line in place
	if notJSON == nil {
		return lexer.Tokenize(string(plain)), nil
	}
	tokens := lexer.Tokenize(text)
	for _, t := range tokens {
		words := " " + t.Value + " "
		if t.Type != token.StringType || !strings.Contains(words, " //") && !strings.Contains(words, " /* ") {
			continue
		}
		var line, column int
		if n, _ := fmt.Sscanf(notJSON.Error(), "hujson: line %d, column %d", &line, &column); n == 2 && strings.Contains(text, `"rules"`) {
			return nil, refusal(name, line, "with // or /* comments the file must be JSON, and it is not: %v", errors.Unwrap(notJSON))
		}
		return nil, refusal(name, t.Position.Line, "a comment in YAML starts with #, not // or /*; if this is part of a value, put that in quotes")
	}
	return tokens, nil
}

// checkTokens refuses the parts of YAML that a policy has no use for.
func checkTokens(name string, tokens token.Tokens) error {
	var depth, directiveLine int
	var begun, ended bool // the one document
	for _, t := range tokens {
		line := t.Position.Line
		switch t.Type {
		case token.CommentType:
			continue
		case token.DirectiveType:
			directiveLine = line
		case token.DocumentHeaderType, token.DocumentEndType:
			ended, begun = begun, true
			continue
		case token.AliasType, token.AnchorType, token.TagType, token.MergeKeyType:
			return refusal(name, line, "anchors, aliases and tags are not supported; put a value that starts with *, & or ! in quotes")
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth = max(0, depth-1)
		}
		if depth > maxNesting || t.Position.Column > maxIndent && (t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType) {
			return refusal(name, line, "this is nested deeper than any rule can be")
		}
		if ended {
			return refusal(name, line, "a second document starts here; put all rules in one list")
		}
		begun = begun || line != directiveLine
	}
	return nil
}
