package ooxml

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxColumns       = 16384 // as in Excel
	maxSharedStrings = 4_000_000
	maxStyles        = 65536
)

// workbook holds what a sheet's cells refer to.
type workbook struct {
	shared  []string
	formats []string // by style: its number format, in lower case and without literals
	epoch   time.Time
}

func (r *reader) workbook(main string) error {
	related, err := r.relations(main)
	if err != nil {
		return err
	}
	book := workbook{epoch: time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)}
	var titles, parts []string
	err = r.scan(main, func(e event) error {
		if from1904, _ := strconv.ParseBool(e.attr("date1904")); from1904 {
			book.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		if e.start == "sheet" && len(parts) < maxRelations {
			title := "## Sheet: " + e.attr("name")
			if cmp.Or(e.attr("state"), "visible") != "visible" {
				title += " (hidden)"
			}
			titles, parts = append(titles, title), append(parts, related.byID(e.relationID()).part)
		}
		return nil
	})
	if part := related.ofType("sharedStrings"); err == nil && part != "" {
		book.shared, err = r.sharedStrings(part)
	}
	if part := related.ofType("styles"); err == nil && part != "" {
		book.formats, err = r.formats(part)
	}
	for r.Parts = len(parts); err == nil && r.PartsRead < r.Parts; r.PartsRead++ {
		if err = r.write("\n" + titles[r.PartsRead] + "\n\n"); err == nil {
			err = r.sheet(parts[r.PartsRead], book)
		}
		if err == nil {
			err = r.cellNotes(parts[r.PartsRead])
		}
	}
	return err
}

func (r *reader) sharedStrings(part string) (shared []string, err error) {
	var text strings.Builder
	err = r.scan(part, func(e event) error {
		switch {
		case len(shared) > maxSharedStrings:
			return arenaerr.Limit.Errorf("it has more than %d different texts; split it", maxSharedStrings)
		case e.in == "t":
			text.Write(e.text)
		case e.end == "si":
			shared = append(shared, strings.ReplaceAll(text.String(), "_x000D_", ""))
			text.Reset()
		}
		return nil
	})
	return shared, err
}

// literals are the parts of a number format that say nothing of its kind.
var literals = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]hms][^]]*\]|\[magenta\]|general`)
})

func (r *reader) formats(part string) (formats []string, err error) {
	custom := map[string]string{}
	err = r.scan(part, func(e event) error {
		switch id := e.attr("numFmtId"); {
		case len(custom)+len(formats) > maxStyles:
		case e.start == "numFmt" && e.parent == "numFmts":
			custom[id] = " " + literals().ReplaceAllString(strings.ToLower(e.attr("formatCode")), "")
		case e.start == "xf" && e.parent == "cellXfs":
			formats = append(formats, cmp.Or(custom[id], builtinFormat(id)))
		}
		return nil
	})
	return formats, err
}

func builtinFormat(id string) string {
	switch n, _ := strconv.Atoi(id); {
	case n == 9, n == 10:
		return "%"
	case n == 46:
		return "[h]"
	case n >= 18 && n <= 21, n >= 32 && n <= 35, n == 45, n == 47, n == 55, n == 56:
		return "hms"
	case n >= 14 && n <= 22, n >= 27 && n <= 36, n >= 50 && n <= 58:
		return "ymd"
	}
	return ""
}

// sheet writes the rows that have a value, each cell in its own column.
func (r *reader) sheet(part string, book workbook) error {
	var (
		cells, first        []string
		cell                event
		value, formula      strings.Builder
		column, width, size int
	)
	start := len(r.out)
	defer func() { r.widen(start, first, width) }()
	return r.scan(part, func(e event) error {
		switch {
		case value.Len()+formula.Len() > maxTokenBytes:
			return errors.New("a cell is larger than a spreadsheet allows")
		case e.start == "c":
			cell, column = e, cmp.Or(columnOf(e.attr("r")), column+1)
			value.Reset()
			formula.Reset()
		case e.in == "v", e.in == "t":
			value.Write(e.text)
		case e.in == "f":
			formula.Write(e.text)
		case e.end == "c" && value.Len()+formula.Len() > 0 && column <= maxColumns:
			cells = append(cells, make([]string, max(column-len(cells), 0))...)
			cells[column-1] = cmp.Or(book.show(cell, value.String()), "="+formula.String())
			if cells[column-1] == "=" || value.Len() == 0 && cell.attr("t") == "str" {
				cells[column-1] = ""
			}
			if size += len(cells[column-1]); size > (r.room+1)*utf8.UTFMax {
				return cmp.Or(r.write(tableRow(cells, false)), errFull)
			}
		case e.end == "row":
			row := cells
			if cells, column, size = nil, 0, 0; row != nil {
				isFirst := first == nil
				if width = max(width, len(row)); isFirst {
					first = row
				}
				return r.write(tableRow(row, isFirst))
			}
		}
		return nil
	})
}

// widen pads a table's first row, which was written at start. It is often a mere
// title, and Markdown shows no more columns than it has.
func (r *reader) widen(start int, first []string, width int) {
	if len(first) < width {
		narrow, wide := tableRow(first, true), tableRow(append(first, make([]string, width-len(first))...), true)
		r.out = slices.Replace(r.out, start, start+len(narrow), []byte(wide)...)
		r.room -= len(wide) - len(narrow)
	}
}

func (r *reader) cellNotes(sheet string) error {
	related, err := r.relations(sheet)
	part, title := related.ofType("comments"), "\n### Notes\n\n"
	if err != nil || part == "" {
		return err
	}
	return r.scan(part, func(e event) (err error) {
		switch {
		case e.start == "comment":
			err, title = r.write(title+"- "+e.attr("ref")+": "), ""
		case e.in == "t":
			err = r.write(cellEscapes.Replace(string(e.text)))
		case e.end == "comment":
			err = r.write("\n")
		}
		return err
	})
}

// columnOf returns 28 for AB7, and 0 without letters.
func columnOf(reference string) (column int) {
	for _, letter := range strings.ToUpper(reference) {
		if letter < 'A' || letter > 'Z' || column > maxColumns {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column
}

func (b workbook) show(cell event, value string) string {
	number, err := strconv.ParseFloat(value, 64)
	switch kind := cmp.Or(cell.attr("t"), "n"); {
	case err != nil:
		return value
	case kind == "s" && number >= 0 && number < float64(len(b.shared)):
		return b.shared[int(number)]
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(number != 0))
	case kind != "n":
		return value
	}
	var format string
	if style, _ := strconv.Atoi(cell.attr("s")); style >= 0 && style < len(b.formats) {
		format = b.formats[style]
	}
	const day, lastDay, digits = 24 * 60 * 60, 3_000_000, 15 // Excel keeps 15 digits, and dates to the year 9999
	seconds := int64(math.Round(number * day))
	moment := time.Unix(b.epoch.Unix()+seconds, 0).UTC()
	switch {
	case strings.Contains(format, "%"):
		return strconv.FormatFloat(number*100, 'g', digits, 64) + "%"
	case !strings.ContainsAny(format, "ymdhs") || number < 0 || number > lastDay:
		return strconv.FormatFloat(number, 'g', digits, 64)
	case strings.Contains(format, "["):
		return strconv.FormatInt(seconds/3600, 10) + moment.Format(":04:05")
	case strings.ContainsAny(format, "hs") && !strings.ContainsAny(format, "yd"):
		return moment.Format(time.TimeOnly)
	case seconds%day == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}
