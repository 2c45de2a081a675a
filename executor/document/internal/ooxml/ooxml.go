// Package ooxml streams the text out of DOCX and PPTX files, as Markdown.
package ooxml

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxTokenBytes = 4 << 20
	maxDepth      = 200
	maxRelations  = 50_000
)

// errFull ends the reading once there is enough text.
var errFull = errors.New("enough text")

// Text is what a file says.
type Text struct {
	Content          string
	Parts, PartsRead int // slides
}

// reader reads one file.
type reader struct {
	ctx   context.Context
	files map[string]*zip.File // by name in lower case

	Text
	out  []byte
	room int // in characters
}

// Read returns a file's text, and stops once it has more than limit characters.
func Read(ctx context.Context, archive *zip.Reader, limit int) (Text, error) {
	r := &reader{ctx: ctx, files: map[string]*zip.File{}, room: limit}
	for _, file := range archive.File {
		r.files[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	top, err := r.relations("")
	if err != nil {
		return Text{}, err
	}
	switch main := top.ofType("officeDocument"); strings.ToLower(path.Dir(main)) {
	case "word":
		err = r.document(main)
	case "ppt":
		err = r.presentation(main)
	default:
		err = errors.New("the archive holds no Word or PowerPoint document")
	}
	if r.Content = string(r.out); errors.Is(err, errFull) {
		return r.Text, nil
	}
	r.Content = strings.TrimSpace(r.Content)
	return r.Text, err
}

func (r *reader) write(text string) error {
	r.out = append(r.out, text...)
	if r.room -= utf8.RuneCountInString(text); r.room < 0 {
		return errFull
	}
	return nil
}

// event is the start of an element, its end, or text in it.
type event struct {
	start, end, in string // the element's local name, in the one that applies
	parent         string // of an element that starts
	attrs          []xml.Attr
	text           []byte
}

func (e event) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// relationID returns r:id, which may stand beside a plain id.
func (e event) relationID() string {
	for _, a := range e.attrs {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return a.Value
		}
	}
	return ""
}

// scan visits a part's XML, except for what repeats other text or has been deleted.
func (r *reader) scan(name string, visit func(event) error) error {
	file := r.files[strings.ToLower(name)]
	if file == nil {
		return fmt.Errorf("its part %.100q is missing", name)
	}
	part, err := file.Open()
	if err != nil {
		return err
	}
	defer part.Close()
	limited := &io.LimitedReader{R: part}
	decoder, open, hidden := xml.NewDecoder(limited), []string{""}, 0
	for r.ctx.Err() == nil {
		limited.N = maxTokenBytes
		token, err := decoder.Token()
		switch {
		case limited.N == 0 || len(open) > maxDepth:
			return arenaerr.Limit.Errorf("its XML has a piece of more than %d MB, or more than %d levels", maxTokenBytes>>20, maxDepth)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%.100s: %w", name, err)
		}
		var e event
		switch token := token.(type) {
		case xml.StartElement:
			e = event{start: token.Name.Local, parent: open[len(open)-1], attrs: token.Attr}
			if open = append(open, e.start); hidden > 0 || isHidden(e.start) {
				hidden++
			}
		case xml.EndElement:
			if e.end, open = token.Name.Local, open[:len(open)-1]; hidden > 0 {
				hidden--
				continue
			}
		case xml.CharData:
			e.in, e.text = open[len(open)-1], token
		}
		if hidden == 0 {
			if err := visit(e); err != nil {
				return err
			}
		}
	}
	return r.ctx.Err()
}

func isHidden(element string) bool {
	return element == "Fallback" || element == "moveFrom" || strings.HasSuffix(element, "PrChange")
}

type relation struct{ id, kind, part string }

type relations []relation

func (r *reader) relations(part string) (all relations, err error) {
	folder, base := path.Split(part)
	name := folder + "_rels/" + base + ".rels"
	if r.files[strings.ToLower(name)] == nil {
		return nil, nil
	}
	err = r.scan(name, func(e event) error {
		if e.start == "Relationship" && len(all) < maxRelations {
			target, absolute := strings.CutPrefix(e.attr("Target"), "/")
			if !absolute {
				target = path.Join(folder, target)
			}
			all = append(all, relation{e.attr("Id"), path.Base(e.attr("Type")), target})
		}
		return nil
	})
	return all, err
}

func (all relations) ofType(kind string) string {
	for _, r := range all {
		if r.kind == kind {
			return r.part
		}
	}
	return ""
}

func (all relations) byID(id string) relation {
	for _, r := range all {
		if r.id == id {
			return r
		}
	}
	return relation{id: id, part: id}
}
