package lsp

import (
	"context"
	"errors"
	"io"
	"net/url"
	"path"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

const (
	maxFileBytes = 4 << 20
	maxChanges   = 50 // past it, a new server is quicker
)

// document is a file's text.
type document struct {
	rel, uri, text string
	lines          []string
}

func readDocument(w *workspace.Workspace, rel string) (*document, error) {
	file, err := w.Open(rel)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileBytes+1))
	if err != nil {
		return nil, arenaerr.Execution.Errorf("cannot read %s: %w", rel, err)
	} else if len(data) > maxFileBytes {
		return nil, arenaerr.Limit.Errorf("%s is larger than the %d MiB that a language server is given", rel, maxFileBytes>>20)
	}
	text := string(data)
	return &document{rel, uriOf(filepath.Join(w.Dir(), rel)), text, strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}, nil
}

// column turns the protocol's UTF-16 offset in a line into a count of characters from 1.
func (d *document) column(line, offset int) int {
	if line < 0 || line >= len(d.lines) {
		return offset + 1
	}
	units := utf16.Encode([]rune(d.lines[line]))
	return len(utf16.Decode(units[:min(max(offset, 0), len(units))])) + 1
}

func uriOf(file string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()
}

// nameOf returns a URI's path in the workspace, or else its absolute one.
func (s *server) nameOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return uri
	}
	file := parsed.Path
	if goruntime.GOOS == "windows" {
		file = strings.TrimPrefix(file, "/")
	}
	if rel, err := s.workspace.Resolve(file); err == nil {
		return rel
	}
	return file
}

func (s *server) open(ctx context.Context, d *document) {
	s.mu.Lock()
	s.version++
	s.awaited = d.rel
	s.forgetPublishedLocked()
	s.mu.Unlock()
	s.notify(ctx, "textDocument/didOpen", object{"textDocument": object{
		"uri": d.uri, "languageId": s.config.languageOf(d.rel), "version": s.version, "text": d.text,
	}})
}

func (s *server) shut(ctx context.Context, d *document) {
	s.notify(ctx, "textDocument/didClose", object{"textDocument": object{"uri": d.uri}})
}

// stamp changes when a file does.
type stamp struct{ size, modified int64 }

// survey returns the files that matter to a server. In a huge workspace those are the first.
func survey(ctx context.Context, w *workspace.Workspace, c config) (map[string]stamp, error) {
	files := map[string]stamp{}
	err := w.Walk(ctx, ".", workspace.WalkOptions{}, func(entry workspace.Entry) error {
		if c.languageOf(entry.Path) != "" || slices.Contains(c.ProjectFiles, path.Base(entry.Path)) {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				files[entry.Path] = stamp{info.Size(), info.ModTime().UnixNano()}
			}
		}
		return nil
	})
	if errors.Is(err, arenaerr.Limit) {
		err = nil
	}
	return files, err
}

// catchUp tells the server of edited files, and reports whether that is enough.
// Some servers watch the disk by themselves, late, so each file is also opened.
func (s *server) catchUp(ctx context.Context, files map[string]stamp) bool {
	var edited []*document
	for rel, now := range files {
		before, known := s.files[rel]
		if before == now {
			continue
		}
		d, err := readDocument(s.workspace, rel)
		if edited = append(edited, d); !known || err != nil || s.config.languageOf(rel) == "" || len(edited) > maxChanges {
			return false
		}
	}
	if len(files) != len(s.files) {
		return false
	}
	const changed = 2
	for _, d := range edited {
		s.notify(ctx, "workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": d.uri, "type": changed}}})
		s.open(ctx, d)
		s.shut(ctx, d)
	}
	s.files = files
	return true
}
