package datafile_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/builtin/internal/datafile"
)

// A file is refused with a code, or gives JSON with every column in every row. A
// byte order mark and CRLF change nothing.
func FuzzCSV(f *testing.F) {
	for _, text := range []string{
		"name,n\n\"a, \"\"b\"\"\",1\n5\" nails,-.5\n", "sep=;\nTitle\n\na;a;\n1.234,5;(5);x\nTotal;n/a;\n",
		"a\tb\nkg\t%\n1 234\t1e3\n007\t$5\n", "```csv\na|b\n1|2\n```", "\xff\xfea\x00\n\x001\x00",
	} {
		f.Add(text)
	}
	read := func(text string) (datafile.Table, error) {
		return datafile.Read(strings.NewReader(text), datafile.Source{Path: "a.csv"}, nil)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := read(text)
		if errors.Is(err, arenaerr.Validation) || errors.Is(err, arenaerr.Limit) {
			return
		}
		var rows []map[string]json.RawMessage
		if err := errors.Join(err, json.Unmarshal(table.Rows, &rows)); err != nil || len(rows) != table.Count {
			t.Fatalf("%d rows are %s: %v", table.Count, table.Rows, err)
		}
		for _, row := range rows {
			if len(row) != len(table.Headers) {
				t.Fatalf("the columns %q have the row %s", table.Headers, row)
			}
		}
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\x00\uFEFF") {
			saved, err := read("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"))
			if err != nil || !reflect.DeepEqual(saved, table) {
				t.Fatalf("%s became %s: %v", table.Rows, saved.Rows, err)
			}
		}
	})
}
