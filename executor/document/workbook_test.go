package document_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document"
	"github.com/arena/arena/executor/document/internal/workbook"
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
		"2024-02-29":          {leapDay, []int{14, 15, 31, 56}, []string{"dd.mm.yyyy", "m/d/yy", `[$-804]yyyy"年"m"月"d"日";@`, "MMMM"}},
		"2024-02-29 18:00:00": {leapDay + .75, []int{22}, []string{"d/m/yy h:mm AM/PM"}},
		"18:00:00":            {.75, []int{18, 20, 56}, []string{"h:mm"}},
		"36:00:00":            {1.5, []int{46}, []string{"[h]:mm"}},
		"02134":               {2134, nil, []string{"00000"}},
		"-06:00:00":           {-.25, []int{46}, []string{"[h]:mm"}},
		"12.345%":             {.12345, []int{9, 10}, []string{"0.0 %"}},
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
	check(book.SetCellFormula("Sheet1", "F3", `A3&"|"&D3`))
	check(book.SetCellStyle("Sheet1", "A3", "F3", must(book.NewStyle(&excelize.Style{NumFmt: 9}))))
	if got := readBook(t, book).Content; !strings.Contains(got, `| 200% | 300% |  | 500% | =UNHEARD(A3) | 2\|5 |`) {
		t.Errorf("got %q", got)
	}
	if got := workbook.Read(must(book.WriteToBuffer()).Bytes(), 1000, 0).Content; !strings.Contains(got, "| =SUM(A3:B3) |") {
		t.Errorf("with no time left, got %q", got)
	}
}

// readRows reads a workbook whose first sheet has this XML, and whose second is sound.
func readRows(t *testing.T, book *excelize.File, rows string) document.Text {
	t.Helper()
	must(book.NewSheet("Sound"))
	check(book.SetCellValue("Sound", "A1", 99))
	saved := must(book.WriteToBuffer()).Bytes()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range must(zip.NewReader(bytes.NewReader(saved), int64(len(saved)))).File {
		if part.Name != "xl/worksheets/sheet1.xml" {
			check(archive.Copy(part))
		} else if rows != "" {
			must(io.WriteString(must(archive.Create(part.Name)), `<worksheet xmlns="`+excelize.NameSpaceSpreadSheet.Value+`"><sheetData>`+rows))
		}
	}
	check(archive.Close())
	return must(document.Read(t.Context(), "book.xlsx", &file, document.Options{}))
}

const sheetEnd = "</sheetData></worksheet>"

func TestOnlyAValueThatWasReallySavedStands(t *testing.T) {
	const row = `<row r="1"><c r="A1" t="str"><f>UNHEARD()</f><v></v></c><c r="B1"><f>1+1</f><v/></c><c r="C1"><f>1+2</f><v>0</v></c></row>`
	for recalculate, want := range map[bool]string{false: "|  | 2 | 0 |", true: "|  | 2 | 3 |"} {
		book := excelize.NewFile()
		check(book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &recalculate}))
		if text := readRows(t, book, row+sheetEnd); !strings.Contains(text.Content, want) || text.Warning != "" {
			t.Errorf("got %+v, want %s", text, want)
		}
	}
}

func TestADamagedSheetIsNamedAndTheRestIsRead(t *testing.T) {
	const first = "<row><c><v>1</v></c></row>"
	for name, rows := range map[string]string{
		"cut":            first + "<row><c><v>2",
		"cut at a row":   first,
		"a bare &":       first + `<row><c t="str"><v>R&D</v></c></row>` + first + sheetEnd,
		"a missing text": `<row><c t="s"><v>7</v></c></row>` + sheetEnd,
		"absent":         "",
	} {
		if text := readRows(t, excelize.NewFile(), rows); !strings.Contains(text.Warning, `"Sheet1" was not read whole`) || !strings.Contains(text.Content, "| 99 |") {
			t.Errorf("%s: got %+v", name, text)
		}
	}
}

func TestTheCalendarOf1904MovesDatesAndNoDuration(t *testing.T) {
	book := excelize.NewFile()
	check(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	check(book.SetSheetRow("Sheet1", "A1", &[]any{43889, 1.5}))
	check(book.SetCellFormula("Sheet1", "C1", "YEAR(A1)"))
	check(book.SetCellStyle("Sheet1", "A1", "A1", must(book.NewStyle(&excelize.Style{NumFmt: 14}))))
	check(book.SetCellStyle("Sheet1", "B1", "B1", must(book.NewStyle(&excelize.Style{NumFmt: 46}))))
	if got := readBook(t, book).Content; !strings.Contains(got, "| 2024-02-29 | 36:00:00 | =YEAR(A1) |") {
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
