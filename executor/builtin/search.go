package builtin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/text"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const (
	searchFilesName = "search_files"

	defaultMatches       = 100
	maxSearchedFileBytes = 16 << 20
	maxSearchedBytes     = 1 << 30
	maxShownLineBytes    = 400
	maxShownBytes        = 256 << 10
	maxNamedUnsearched   = 20
)

// SearchFiles returns the search_files tool, which searches the content of text
// files. It needs [ReadFile] beside it: a file's lines are shown only if a call of
// that tool on the file is allowed.
func SearchFiles(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name: searchFilesName,
		Description: "Find the lines of text files that match a regular expression. " +
			"It leaves out what .gitignore ignores, .env and key files, and files that you may not read.",
		Parameters: toolkit.Object(`
			"pattern": {"type": "string", "minLength": 1, "maxLength": 1000, "description": "In RE2 syntax, matched against each line."},
			`+scopeSchema+`,
			"glob": `+globSchema+`,
			"literal": {"type": "boolean", "description": "Take the pattern as plain text."},
			"ignore_case": {"type": "boolean"},
			"context": {"type": "integer", "minimum": 0, "maximum": 10, "description": "Lines to show before and after each match."},
			"limit": {"type": "integer", "minimum": 1, "maximum": 500, "description": "The most matches to return. The default is 100."}`, "pattern"),
		Hints: registry.Hints{ReadOnly: true},
	}, searchFiles)
}

type searchArgs struct {
	scope
	Pattern    string  `json:"pattern"`
	Glob       string  `json:"glob"`
	Literal    bool    `json:"literal"`
	IgnoreCase bool    `json:"ignore_case"`
	Context    float64 `json:"context"`
	Limit      float64 `json:"limit"`
}

type match struct {
	Path   string   `json:"path"`
	Line   int      `json:"line"`
	Text   string   `json:"text"`
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
}

// search is one call of search_files, and the data of its result.
type search struct {
	Matches    []match  `json:"matches"`
	Unsearched []string `json:"unsearched,omitempty"` // secret, too large or unreadable
	Truncated  bool     `json:"truncated,omitempty"`
	Warning    string   `json:"warning,omitempty"`

	workspace     *workspace.Workspace
	pattern       *regexp.Regexp
	around, limit int
	read, shown   int // bytes
}

func searchFiles(ctx context.Context, w *workspace.Workspace, args searchArgs) (executor.ToolResult, error) {
	wanted, err := fileGlob(cmp.Or(args.Glob, "*"))
	if err != nil {
		return executor.ToolResult{}, err
	}
	s := search{Matches: []match{}, workspace: w, around: int(args.Context), limit: cmp.Or(int(args.Limit), defaultMatches)}
	if args.Literal {
		args.Pattern = regexp.QuoteMeta(args.Pattern)
	}
	if args.IgnoreCase {
		args.Pattern = "(?i)" + args.Pattern
	}
	if s.pattern, err = regexp.Compile(args.Pattern); err != nil {
		return executor.ToolResult{}, arenaerr.Validation.Errorf("%w; use RE2 syntax, which has no lookaround, or set literal", err)
	}
	warning, err := args.walk(ctx, w, 0, func(entry workspace.Entry) error {
		if !entry.Type().IsRegular() || !wanted(entry) {
			return nil
		}
		return s.file(ctx, entry.Path)
	})
	if err != nil {
		return executor.ToolResult{}, err
	}
	s.Warning = cmp.Or(warning, s.Warning)
	s.Truncated = s.Warning != ""
	return reply(executor.ToolResult{}, s, widget.Text{Text: strings.TrimSpace(fmt.Sprintf("Matches found: %d. %s", len(s.Matches), s.Warning))})
}

// file adds a file's matches. The result is the same whether or not a file that may
// not be read has any, or its content could be guessed piece by piece.
func (s *search) file(ctx context.Context, rel string) error {
	if s.read > maxSearchedBytes {
		return arenaerr.Limit.Errorf("%d MB were searched; narrow path or glob", maxSearchedBytes>>20)
	}
	content, searchable := s.content(rel)
	if !searchable && len(s.Unsearched) < maxNamedUnsearched {
		s.Unsearched = append(s.Unsearched, rel)
	}
	if prefix, _ := s.pattern.LiteralPrefix(); content == "" || !strings.Contains(content, prefix) {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(content, "\r\n", "\n"), "\n"), "\n")
	allowed := false
	for i, line := range lines {
		found := s.pattern.FindStringIndex(line)
		if found == nil {
			continue
		}
		if !allowed {
			err := executor.CallFrom(ctx).Tool(ctx, readFileName, pathArgs{Path: "./" + rel}).Err()
			if errors.Is(err, arenaerr.Denied) || errors.Is(err, arenaerr.NotFound) {
				return nil
			} else if err != nil {
				return fmt.Errorf("%s needs %s: %w", searchFilesName, readFileName, err)
			}
			allowed = true
		}
		if len(s.Matches) == s.limit || s.shown > maxShownBytes {
			s.Warning = "There are more matches; narrow the pattern, path or glob."
			return fs.SkipAll
		}
		s.Matches = append(s.Matches, match{
			Path: rel, Line: i + 1, Text: s.show(line, found[0]),
			Before: s.showAll(lines[max(i-s.around, 0):i]), After: s.showAll(lines[i+1 : min(i+1+s.around, len(lines))]),
		})
	}
	return nil
}

// content returns a file's text, of which a binary file has none.
func (s *search) content(rel string) (content string, searchable bool) {
	if workspace.HoldsSecrets(rel) {
		return "", false
	}
	file, err := s.workspace.Open("./" + rel) // a name may start with ~
	if err != nil {
		return "", false
	}
	defer file.Close()
	var raw bytes.Buffer
	if _, err = raw.ReadFrom(io.LimitReader(file, text.HeadBytes)); err != nil || text.IsBinary(raw.Bytes()) {
		return "", err == nil
	}
	_, err = raw.ReadFrom(io.LimitReader(file, maxSearchedFileBytes))
	if s.read += raw.Len(); err != nil || raw.Len() > maxSearchedFileBytes {
		return "", false
	}
	return text.EncodingOf(raw.Bytes()).Decode(raw.Bytes()), true
}

// show returns a line or, of a long one, the part around an offset.
func (s *search) show(line string, offset int) string {
	if len(line) > maxShownLineBytes {
		from := max(offset-maxShownLineBytes/4, 0)
		to := min(from+maxShownLineBytes, len(line))
		part := strings.ToValidUTF8(line[from:to], "")
		if from > 0 {
			part = "…" + part
		}
		if to < len(line) {
			part += "…"
		}
		line = part
	}
	s.shown += len(line)
	return strings.Clone(line) // or the result would hold on to each whole file
}

func (s *search) showAll(lines []string) (shown []string) {
	for _, line := range lines {
		shown = append(shown, s.show(line, 0))
	}
	return shown
}
