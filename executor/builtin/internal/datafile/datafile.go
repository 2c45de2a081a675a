// Package datafile reads the rows of a CSV, TSV, JSON or JSON Lines file as people
// and spreadsheets save it. What is ambiguous is refused, with the line, the value
// and the option that settles it.
package datafile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	arenaerr "github.com/arena/arena/errors"
)

// The limits of a file, and of what is read from it.
const (
	MaxBytes   = 32 << 20
	MaxRows    = 200_000
	MaxColumns = 500

	maxCells     = 4_000_000 // bounds memory, where rows are short or sparse
	maxRowsBytes = 15 << 20  // a widget's props may have 16 MiB
)

// Source names a file, and settles what it leaves open. Only Path is needed.
type Source struct {
	Path      string `json:"path"`
	Format    string `json:"format,omitempty"` // csv, tsv, json or jsonl; else by the extension
	Encoding  string `json:"encoding,omitempty"`
	Separator string `json:"separator,omitempty"`
	Decimal   string `json:"decimal,omitempty"`
	HeaderRow *int   `json:"headerRow,omitempty"` // the header's line, from 1; 0 says that there is none
	Key       string `json:"key,omitempty"`       // of the rows, in a JSON object
}

// Column asks for one column of a file.
type Column struct {
	Key     string // matches a header whatever its case, and is the key in the rows
	Numeric bool   // every value must be a number, or missing
	Field   string // who asks, for errors
}

// Table is what has been read.
type Table struct {
	Headers []string // of all the file's columns
	Rows    json.RawMessage
	Count   int
	Note    string // what was left out or looks odd, if anything
}

// sheet is a file's cells, before their types are known.
type sheet struct {
	headers []string
	rows    []record
	isJSON  bool // so each cell is JSON, or empty
	notes   []string
}

type record struct {
	line  int
	cells []string
}

func (r record) cell(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// Read returns the wanted columns of a file, or all if none is named.
func Read(file io.Reader, source Source, wanted []Column) (Table, error) {
	table, err := read(file, source, wanted)
	if err != nil {
		return Table{}, arenaerr.From(fmt.Errorf("%s: %w", source.Path, err), arenaerr.Validation)
	}
	return table, nil
}

func read(file io.Reader, source Source, wanted []Column) (Table, error) {
	text, err := decode(file, source.Encoding)
	if err != nil {
		return Table{}, err
	}
	var s sheet
	switch format := cmp.Or(source.Format, strings.ToLower(strings.TrimPrefix(path.Ext(source.Path), "."))); format {
	case "csv", "tsv", "tab", "txt":
		s, err = readDelimited(text, source)
	case "json", "jsonl", "ndjson":
		s, err = readJSON(text, source.Key, format != "json")
	default:
		err = arenaerr.Validation.Errorf("the name does not tell the format; set source.format to csv, tsv, json or jsonl")
	}
	if err != nil {
		return Table{}, err
	}
	if len(s.headers) > MaxColumns {
		return Table{}, tooMany(MaxColumns, "columns")
	} else if len(s.rows) > MaxRows {
		return Table{}, tooMany(MaxRows, "rows")
	}
	if len(wanted) == 0 {
		for _, header := range s.headers {
			wanted = append(wanted, Column{Key: header})
		}
	}
	rows, err := s.encode(wanted, source.Decimal)
	return Table{Headers: s.headers, Rows: rows, Count: len(s.rows), Note: strings.Join(s.notes, " ")}, err
}

func tooMany(limit int, what string) error {
	return arenaerr.Limit.Errorf("it has more than %d %s; write a part or a summary to another file, and show that", limit, what)
}

// find returns the place of the header that a column means.
func (s sheet) find(column Column) (int, error) {
	if exact := slices.Index(s.headers, column.Key); exact >= 0 {
		return exact, nil
	}
	key := norm.NFC.String(oneLine(column.Key))
	if loose := slices.IndexFunc(s.headers, func(h string) bool { return strings.EqualFold(norm.NFC.String(oneLine(h)), key) }); loose >= 0 {
		return loose, nil
	}
	return 0, arenaerr.Validation.Errorf("it has no column %.100q, which %s names; it has %.2000s",
		column.Key, column.Field, fmt.Sprintf("%q", s.headers)).With("field", column.Field)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// encode returns the rows as a JSON array of objects.
func (s sheet) encode(wanted []Column, decimal string) (json.RawMessage, error) {
	type output struct {
		key   []byte
		value func(row int) (raw, text string)
	}
	var outputs []output
	for i, column := range wanted {
		if slices.ContainsFunc(wanted[i+1:], func(later Column) bool { return later.Key == column.Key }) {
			continue
		}
		place, err := s.find(column)
		if err != nil {
			return nil, err
		}
		value, err := s.values(place, column.Numeric, decimal)
		if err != nil {
			return nil, err
		}
		key, _ := json.Marshal(column.Key) // strings always encode
		outputs = append(outputs, output{append(key, ':'), value})
	}

	out := bytes.NewBufferString("[")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for row := range s.rows {
		if row > 0 {
			out.WriteByte(',')
		}
		for i, o := range outputs {
			out.WriteByte("{,"[min(i, 1)])
			out.Write(o.key)
			if raw, text := o.value(row); raw != "" {
				out.WriteString(raw)
			} else {
				_ = encoder.Encode(text)    // as above
				out.Truncate(out.Len() - 1) // its newline
			}
		}
		if out.WriteByte('}'); out.Len() > maxRowsBytes {
			return nil, arenaerr.Limit.Errorf("its rows come to more than %d MB as JSON; name fewer columns, or show a summary", maxRowsBytes>>20)
		}
	}
	return append(out.Bytes(), ']'), nil
}
