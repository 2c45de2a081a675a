// Package workbook gives the sheets of an XLSX file as Markdown. It keeps whole parts
// of the file in memory, so it is for a process of its own.
package workbook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/arena/arena/executor/document/internal/markdown"
)

// maxCalculatedBytes bounds the XML of a workbook whose formulas are worked out. That
// builds its sheets in memory, at about 30 times that size.
const maxCalculatedBytes = 8 << 20

const maxWarnings = 10

// Result is what a workbook says.
type Result struct {
	Content            string
	Sheets, SheetsRead int
	Warning            string // names the sheets that were not read whole
	Fault              string // why it could not be read
}

type reader struct {
	book        *excelize.File
	parts       map[string][]byte
	from1904    bool
	calculation time.Duration // what is left for working out formulas
	out         strings.Builder
	room        int // in characters
}

// Read returns a workbook's text, and stops once it has more than limit characters.
// Formulas that have no saved value share the time of calculation.
func Read(data []byte, limit int, calculation time.Duration) Result {
	const inMemory = 1 << 30 // temporary files would outlive a process that is killed
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipXMLSizeLimit: inMemory})
	if err == nil {
		err = markFormats(book)
	}
	if err != nil {
		return Result{Fault: err.Error()}
	}
	sheets, read := book.GetSheetList(), 0
	if len(sheets) == 0 {
		return Result{Fault: "the archive holds no workbook"}
	}
	r := reader{book: book, parts: sheetParts(book), calculation: calculation, room: limit}
	r.from1904 = book.WorkBook.WorkbookPr != nil && book.WorkBook.WorkbookPr.Date1904
	size := 0
	for _, part := range r.parts {
		if size += len(part); size > maxCalculatedBytes || r.from1904 { // excelize calculates all dates from 1900
			r.calculation = 0
		}
	}
	var flaws []string
	for ; read < len(sheets) && r.room >= 0; read++ {
		if err := r.sheet(sheets[read]); err != nil && len(flaws) < maxWarnings {
			flaws = append(flaws, fmt.Sprintf("The sheet %.100q was not read whole: %.200v.", sheets[read], err))
		}
	}
	return Result{Content: strings.TrimSpace(r.out.String()), Sheets: len(sheets), SheetsRead: read, Warning: strings.Join(flaws, " ")}
}

// sheet writes what can be read of a sheet.
func (r *reader) sheet(name string) error {
	settings := r.book.WorkBook.CalcPr
	found := surveySheet(r.parts[name], settings != nil && settings.FullCalcOnLoad != nil && *settings.FullCalcOnLoad)
	if err := cmp.Or(r.title(name), r.table(name, found.unsaved), r.notes(name)); err != nil {
		return err
	}
	switch {
	case found.broken:
		return errors.New("it is damaged, and its later rows are missing")
	case r.book.SharedStrings != nil && found.sharedStrings > len(r.book.SharedStrings.SI):
		return errors.New("the file is damaged, and some cells have lost their text")
	}
	return nil
}

func (r *reader) write(text string) {
	r.out.WriteString(text)
	r.room -= utf8.RuneCountInString(text)
}

func (r *reader) title(sheet string) error {
	visible, err := r.book.GetSheetVisible(sheet)
	if !visible && err == nil {
		sheet += " (hidden)"
	}
	r.write("\n## Sheet: " + sheet + "\n\n")
	return err
}

// table writes the rows that have a value.
func (r *reader) table(sheet string, unsaved map[string]string) error {
	rows, err := r.book.Rows(sheet)
	if err != nil {
		return err
	}
	var first []string
	var rest strings.Builder
	width, room := 0, r.room+len(" \n") // what the trimming of the whole takes off
	for number := 1; room >= 0 && rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		for i := range cells {
			name, _ := excelize.CoordinatesToCellName(i+1, number)
			if formula, ok := unsaved[name]; ok {
				cells[i] = r.workOut(sheet, name, formula)
			}
			cells[i] = spell(cells[i], r.from1904)
		}
		if !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			continue
		}
		line := markdown.Row(cells, false)
		width, room = max(width, len(cells)), room-utf8.RuneCountInString(line)
		if first == nil {
			first = cells
		} else {
			rest.WriteString(line)
		}
	}
	if first != nil { // often a mere title, and Markdown shows no more columns than it has
		r.write(markdown.Row(append(first, make([]string, width-len(first))...), true) + rest.String())
	}
	return rows.Error()
}

// workOut does what a program that wrote the file left for Excel to do, or else gives the formula.
func (r *reader) workOut(sheet, cell, formula string) string {
	if start := time.Now(); r.calculation > 0 {
		value, err := r.book.CalcCellValue(sheet, cell)
		if r.calculation -= time.Since(start); err == nil {
			return value
		}
	}
	return "=" + cmp.Or(formula, "(a copied formula)")
}

func (r *reader) notes(sheet string) error {
	notes, err := r.book.GetComments(sheet)
	if len(notes) > 0 {
		r.write("\n### Notes\n\n")
	}
	for _, note := range notes {
		for _, run := range note.Paragraph {
			note.Text += run.Text
		}
		r.write("- " + note.Cell + ": " + markdown.Cell(note.Text) + "\n")
	}
	return err
}
