package document_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func readBook(t *testing.T, book *excelize.File) document.Text {
	t.Helper()
	text, err := document.Read(t.Context(), "book.xlsx", must(book.WriteToBuffer()), document.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestAValueReadsTheSameInAnyFormat(t *testing.T) {
	const leapDay = 45351
	for want, c := range map[string]struct {
		value   float64
		builtIn []int
		custom  []string
	}{
		"2024-02-29":          {leapDay, []int{14, 15, 31}, []string{"dd.mm.yyyy", "m/d/yy", `[$-804]yyyy"年"m"月"d"日";@`, "MMMM"}},
		"2024-02-29 18:00:00": {leapDay + .75, []int{22}, []string{"d/m/yy h:mm AM/PM"}},
		"18:00:00":            {.75, []int{18, 20}, []string{"h:mm"}},
		"36:00:00":            {1.5, []int{46}, []string{"[h]:mm"}},
		"12.34500%":           {.12345, []int{9, 10}, []string{"0.0 %"}},
		"-123456789012.345":   {-123456789012.345, []int{0, 1, 4, 11}, []string{`#,##0.00 [$€-407];[Red]-#,##0.00`, `0 "days"`, `0\%`}},
	} {
		var styles []excelize.Style
		for _, id := range c.builtIn {
			styles = append(styles, excelize.Style{NumFmt: id})
		}
		for _, code := range c.custom {
			styles = append(styles, excelize.Style{CustomNumFmt: &code})
		}
		book := excelize.NewFile()
		for i, style := range styles {
			cell := must(excelize.CoordinatesToCellName(i+1, 1))
			check(book.SetCellValue("Sheet1", cell, c.value))
			check(book.SetCellStyle("Sheet1", cell, cell, must(book.NewStyle(&style))))
		}
		if got := readBook(t, book).Content; strings.Count(got, "| "+want+" ") != len(styles) {
			t.Errorf("want %s in every cell of %q", want, got)
		}
	}
}

func TestAFormulaWithoutASavedValueIsWorkedOut(t *testing.T) {
	book := excelize.NewFile()
	check(book.SetSheetRow("Sheet1", "A3", &[]any{2, 3}))
	check(book.SetCellFormula("Sheet1", "D3", "SUM(A3:B3)"))
	check(book.SetCellFormula("Sheet1", "E3", "UNHEARD(A3)"))
	if got := readBook(t, book).Content; !strings.Contains(got, "| 2 | 3 |  | 5 | =UNHEARD(A3) |") {
		t.Errorf("got %q", got)
	}
}

func TestALongWorkbookIsCutAndSaysSo(t *testing.T) {
	book := excelize.NewFile()
	for row := range 600 {
		check(book.SetCellValue("Sheet1", must(excelize.CoordinatesToCellName(1, row+1)), strings.Repeat("é", 1000)))
	}
	must(book.NewSheet("Unread"))
	if text := readBook(t, book); !text.Truncated || text.Pages != 2 || text.PagesParsed != 1 {
		t.Errorf("truncated %v, %d of %d sheets", text.Truncated, text.PagesParsed, text.Pages)
	}
}

func TestAFileUnderAnotherFormatsNameIsRefused(t *testing.T) {
	refuses(t, "letter.xlsx", docx("<p/>", 1), arenaerr.Validation, "may be damaged")
	_, err := document.Read(t.Context(), "book.docx", bytes.NewReader(must(excelize.NewFile().WriteToBuffer()).Bytes()), document.Options{})
	wantError(t, err, "book.docx", arenaerr.Validation, "no Word or PowerPoint")
}
