package ooxml

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/arena/arena/executor/document/internal/markdown"
)

func (r *reader) document(main string) error {
	related, err := r.relations(main)
	if err != nil {
		return err
	}
	headings := map[string]int{}
	if styles := related.ofType("styles"); styles != "" {
		var id string // in the user's language, unlike the name
		err = r.scan(styles, func(e event) error {
			if e.start == "style" {
				id = e.attr("styleId")
			} else if level, ok := strings.CutPrefix(strings.ToLower(e.attr("val")), "heading "); ok && e.start == "name" {
				headings[id], _ = strconv.Atoi(level)
			}
			return nil
		})
	}
	if err == nil {
		err = r.prose(main, "", headings)
	}
	for _, extra := range related {
		if err == nil && slices.Contains([]string{"footnotes", "endnotes", "comments", "header", "footer"}, extra.kind) {
			err = r.prose(extra.part, "## ("+extra.kind+")\n\n", nil)
		}
	}
	return err
}

func (r *reader) presentation(main string) error {
	related, err := r.relations(main)
	if err != nil {
		return err
	}
	var slides []string
	err = r.scan(main, func(e event) error {
		if id := e.relationID(); e.start == "sldId" && id != "" && len(slides) < maxRelations {
			slides = append(slides, related.byID(id).part)
		}
		return nil
	})
	for r.Parts = len(slides); err == nil && r.PartsRead < r.Parts; {
		r.PartsRead++
		err = r.slide(slides[r.PartsRead-1])
	}
	return err
}

func (r *reader) slide(part string) error {
	related, err := r.relations(part)
	if err == nil {
		err = r.write(fmt.Sprintf("## Slide %d\n\n", r.PartsRead))
	}
	if err == nil {
		err = r.prose(part, "", nil)
	}
	if notes := related.ofType("notesSlide"); err == nil && notes != "" {
		err = r.prose(notes, "### Notes\n\n", nil)
	}
	return err
}

// prose writes the paragraphs and tables of a part, under a title if there are any.
// Word and PowerPoint give their elements the same local names.
func (r *reader) prose(part, title string, headings map[string]int) error {
	var (
		text         strings.Builder // of the paragraph, or the whole cell
		marker       string
		cells        []string
		tables, rows int
		inRow        int // bytes in cells
		covered      int // further columns that the cell is merged across
		slideNumber  bool
	)
	emit := func(block string) error {
		block, title = title+block, ""
		text.Reset()
		return r.write(block)
	}
	addCells := func(content string, count int) {
		cells = append(cells, slices.Repeat([]string{content}, count)...)
		inRow += count * (len(content) + len(" | ")*utf8.UTFMax)
	}
	return r.scan(part, func(e event) error {
		switch {
		case inRow+text.Len() > (r.room+1)*utf8.UTFMax:
			_ = emit(strings.Join(cells, " | ") + text.String())
			return errFull
		case e.start == "fld", e.end == "fld":
			slideNumber = e.attr("type") == "slidenum"
		case e.in == "t" && !slideNumber:
			text.Write(e.text)
		case e.start == "tab" && e.parent == "r":
			text.WriteByte('\t')
		case e.start == "noBreakHyphen":
			text.WriteByte('-')
		case e.start == "br", e.start == "cr", e.end == "p" && tables > 0, e.start == "txbxContent":
			text.WriteByte('\n')
		case e.start == "p":
			marker = ""
		case e.start == "pStyle" && headings[e.attr("val")] > 0:
			marker = strings.Repeat("#", min(headings[e.attr("val")], 6)) + " "
		case e.start == "numId" && e.attr("val") != "0" && marker == "":
			marker = "- "
		case e.end == "p" && strings.TrimSpace(text.String()) != "":
			return emit(marker + strings.TrimSpace(text.String()) + "\n\n")
		case e.start == "tbl":
			tables++
		case e.end == "tbl":
			if tables--; tables == 0 {
				rows = 0
				return emit("\n")
			}
		case e.start == "gridBefore" && tables == 1:
			addCells("", columns(e))
		case e.start == "gridSpan" && tables == 1: // PowerPoint writes the covered cells itself
			covered = max(columns(e)-1, 0)
		case e.end == "tc" && tables == 1:
			addCells(text.String(), 1)
			addCells("", covered)
			text.Reset()
			covered = 0
		case e.end == "tr" && tables == 1:
			row := markdown.Row(cells, rows == 0)
			cells, inRow, rows = nil, 0, rows+1
			return emit(row)
		}
		return nil
	})
}

// columns returns the count that an element gives, within what Word allows.
func columns(e event) int {
	count, _ := strconv.Atoi(e.attr("val"))
	return min(max(count, 0), 63)
}
