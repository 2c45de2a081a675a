// Package workbook gives the sheets of an XLSX file as Markdown. It keeps whole parts
// of the file in memory, so it is for a process of its own.
package workbook

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/arena/arena/executor/document/internal/markdown"
)

// maxCalculatedBytes bounds a file in which formulas without a saved value are looked
// for. That builds each sheet in memory, at about 200 times the size of the file.
const maxCalculatedBytes = 1 << 20

// Result is what a workbook says.
type Result struct {
	Content            string
	Sheets, SheetsRead int
	Fault              string // why it could not be read
}

type reader struct {
	book      *excelize.File
	calculate bool
	out       strings.Builder
	room      int // in characters
}

// Read returns a workbook's text, and stops once it has more than limit characters.
func Read(data []byte, limit int) Result {
	const inMemory = 1 << 30 // temporary files would outlive a process that is killed
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipXMLSizeLimit: inMemory})
	if err == nil {
		err = useOneSpelling(book)
	}
	if err != nil {
		return Result{Fault: err.Error()}
	}
	r := reader{book: book, calculate: len(data) <= maxCalculatedBytes, room: limit}
	sheets, read := book.GetSheetList(), 0
	if len(sheets) == 0 {
		return Result{Fault: "the archive holds no workbook"}
	}
	for ; read < len(sheets) && r.room >= 0; read++ {
		if err := cmp.Or(r.title(sheets[read]), r.table(sheets[read]), r.notes(sheets[read])); err != nil {
			return Result{Fault: err.Error()}
		}
	}
	return Result{Content: strings.TrimSpace(r.out.String()), Sheets: len(sheets), SheetsRead: read}
}

func (r *reader) write(text string) {
	r.out.WriteString(text)
	r.room -= utf8.RuneCountInString(text)
}

func (r *reader) title(sheet string) error {
	visible, err := r.book.GetSheetVisible(sheet)
	if !visible {
		sheet += " (hidden)"
	}
	r.write("\n## Sheet: " + sheet + "\n\n")
	return err
}

// table writes the rows that have a value.
func (r *reader) table(sheet string) error {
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
		r.fillFormulas(sheet, number, cells)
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

// fillFormulas works out what a program that wrote the file left for Excel to do.
func (r *reader) fillFormulas(sheet string, row int, cells []string) {
	for i := range cells {
		if cells[i] != "" || !r.calculate {
			continue
		}
		name, _ := excelize.CoordinatesToCellName(i+1, row)
		formula, _ := r.book.GetCellFormula(sheet, name)
		if saved, _ := r.book.GetCellValue(sheet, name); formula == "" || saved != "" { // a merged cell answers for those it covers
			continue
		}
		var err error
		if cells[i], err = r.book.CalcCellValue(sheet, name); err != nil {
			cells[i] = "=" + formula
		}
	}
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
