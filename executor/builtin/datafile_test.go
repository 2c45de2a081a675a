package builtin_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

// load shows a file as a table, and returns its rows and what the model is told.
func (h host) load(name, content, options string) (rows string, result executor.ToolResult) {
	h.put(name, content)
	result = h.ExecuteTool(h.t.Context(), "show_widget", showing("table", fmt.Sprintf(`{"source": {"path": %q%s}}`, name, options)))
	if result.Success {
		rows = gjson.GetBytes(h.widget().Props, "rows").Raw
	}
	return rows, result
}

func TestHoweverItIsSavedAFileShowsTheSameTable(t *testing.T) {
	const (
		clean  = "id,city,total\n007,Zürich,1234.5\n120,\"Rome, IT\",-2\n"
		german = "id;city;total\n007;Zürich;1.234,5\n120;Rome, IT;-2\n"
		first  = `{"id":"007","city":"Zürich","total":1234.5}`
		second = `{"id":"120","city":"Rome, IT","total":-2}`
		want   = "[" + first + "," + second + "]"
	)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(german, ";", "\t"))
	check(t, err)
	h := newHost(t)
	for name, content := range map[string]string{
		"clean.csv":       clean,
		"bom-crlf.CSV":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr.csv":          strings.ReplaceAll(clean, "\n", "\r"),
		"utf16.txt":       utf16,
		"german.csv":      german,
		"declared.csv":    "sep=:\n" + strings.ReplaceAll(german, ";", ":"),
		"thousands.csv":   strings.Replace(clean, "1234.5", `"1,234.5"`, 1),
		"french.csv":      strings.Replace(german, "1.234", "1\u202f234", 1),
		"swiss.csv":       strings.Replace(clean, "1234", "1'234", 1),
		"fullwidth.csv":   strings.Replace(clean, "1234.5", "１２３４．５", 1),
		"accountant.csv":  strings.Replace(clean, "-2", "(2)", 1),
		"formula.csv":     strings.Replace(clean, "007", `="007"`, 1),
		"empties.csv":     "\n;;;;\n" + strings.ReplaceAll(german, "\n", ";;\n;;;;\n\n"),
		"title.csv":       "Sales, by city\nFrom:;May\n\n" + german,
		"title-wide.csv":  "Sales,,\n" + clean,
		"padded.csv":      " id , city , total\n007 , Zürich ,1234.5 \n 120, \"Rome, IT\" , -2",
		"joined.csv":      strings.Replace(clean, "120,", "\ufeffid,city,total\n120,", 1),
		"units.csv":       strings.Replace(clean, "007", ",,EUR\n007", 1),
		"fenced.csv":      "```csv\n" + clean + "```\n",
		"array.json":      "\ufeff" + want,
		"wrapped.json":    `{"tags": ["a"], "data": ` + want + "}",
		"lines.jsonl":     first + "\r\n\r\n" + second,
		"misnamed.json":   first + "\n" + second,
		"misnamed.ndjson": want,
	} {
		if rows, result := h.load(name, content, ""); rows != want {
			t.Errorf("%s: got %s, %v", name, rows, result.Err())
		}
	}
}

func TestCellsKeepTheirMeaning(t *testing.T) {
	h := newHost(t)
	for _, c := range [][3]string{
		{"a.csv", "a,a,,a (2)\n1,2,3,4\n", `[{"a":1,"a (3)":2,"Column 3":3,"a (2)":4}]`},
		{"a.csv", ",a\n0,x\n1,y\n", `[{"Column 1":0,"a":"x"},{"Column 1":1,"a":"y"}]`},
		{"a.csv", "a,b\n\"x\r\ny\",5\" nails\nz\n", `[{"a":"x\ny","b":"5\" nails"},{"a":"z","b":""}]`},
		{"a.csv", "card,tel,ip,day\n4111111111111111,+4930123456,192.168.100.200,01.02.2024\n",
			`[{"card":"4111111111111111","tel":"+4930123456","ip":"192.168.100.200","day":"01.02.2024"}]`},
		{"a.csv", "a,b,c\n1.234,0.5,1e400\n,1E-3,1\n", `[{"a":1.234,"b":0.5,"c":"1e400"},{"a":null,"b":1E-3,"c":"1"}]`},
		{"a.csv", "a;b\n1.234;0,5\n", `[{"a":1234,"b":0.5}]`},
		{"a.csv", "price\n1,5\n2,25\n", `[{"price":1.5},{"price":2.25}]`},
		{"a.csv", "name\nAda\nLee, Bo\nCy\n", `[{"name":"Ada"},{"name":"Lee, Bo"},{"name":"Cy"}]`},
		{"a.csv", "a,b\n", `[]`},
		{"a.json", `[{"a": 12345678901234567890}, {"b": [1]}]`, `[{"a":"12345678901234567890","b":null},{"a":null,"b":[1]}]`},
	} {
		if rows, result := h.load(c[0], c[1], ""); rows != c[2] {
			t.Errorf("%q: got %s, %v", c[1], rows, result.Err())
		}
	}
}

func TestWhatIsAmbiguousNamesTheOptionThatSettlesIt(t *testing.T) {
	h := newHost(t)
	for _, c := range []struct{ name, content, place, option, value, rows string }{
		{"a.csv", "a\n5\n1.234\n", `line 3 has "1.234"`, "decimal", `","`, `[{"a":5},{"a":1234}]`},
		{"a.csv", "a\nZ\xfcrich\n", `line 2 is not UTF-8, at "Z\xfcrich"`, "encoding", `"windows-1252"`, `[{"a":"Zürich"}]`},
		{"a.csv", "a\x00\n\x001\x00", "line 1 has a NUL", "encoding", `"utf-16le"`, `[{"a":1}]`},
		{"a.csv", "1,2\n3,4\n", `line 1, "1 | 2"`, "headerRow", "0", `[{"Column 1":1,"Column 2":2},{"Column 1":3,"Column 2":4}]`},
		{"a.csv", "Sales,Cost\nnet,gross\n1,2\n", `line 2, "net | gross"`, "headerRow", "2", `[{"net":1,"gross":2}]`},
		{"a.csv", "a,x:b\n1,5,5:2\n", `line 2, "1 | 5 | 5:2"`, "separator", `":"`, `[{"a,x":"1,5,5","b":2}]`},
		{"a.json", `{"x": [{"a": 1}], "y": [{"a": 2}]}`, `["x" "y"]`, "key", `"y"`, `[{"a":2}]`},
		{"a.dat", "a\n1\n", "a.dat", "format", `"csv"`, `[{"a":1}]`},
	} {
		_, result := h.load(c.name, c.content, "")
		if err := result.Err(); err == nil || !strings.Contains(err.Error(), c.place) || !strings.Contains(err.Error(), "source."+c.option) {
			t.Errorf("%q: got %v", c.content, err)
		}
		if rows, result := h.load(c.name, c.content, fmt.Sprintf(", %q: %s", c.option, c.value)); rows != c.rows {
			t.Errorf("%q with %s: got %s, %v", c.content, c.option, rows, result.Err())
		}
	}
}

func TestWhatIsBrokenOrOddIsPointedOut(t *testing.T) {
	h := newHost(t)
	for _, c := range [][3]string{
		{"a.csv", "a,b\n1,\"open\n2,x\n", `line 2, "1,\"open", has a quoted cell`},
		{"a.csv", " \n", "it is empty"},
		{"a.csv", "PK\x03\x04", "workbook"},
		{"a.csv", "a\n" + strings.Repeat("1\n", 200_001), "more than 200000 rows"},
		{"a.csv", strings.Repeat("a,", 500) + "a", "more than 500 columns"},
		{"a.jsonl", "{\"a\": 1}\n\n{\"a\": NaN}\n", "line 3 is not valid JSON"},
		{"a.json", "[\n{\"a\": 1},\n2]", "line 3 has 2 where a row should be"},
		{"a.json", "\n[{\"a\": 1, \"a\": 2}]", "the row in line 2"},
		{"a.csv", "Report\na,b\nx,1\n", "Line 2 is taken as the header"},
		{"a.csv", "a,b\nx,1\nTotal,1\n", "in line 3, looks like a total"},
	} {
		_, result := h.load(c[0], c[1], "")
		if told := fmt.Sprint(result.Err(), gjson.GetBytes(result.Data, "source.note")); !strings.Contains(told, c[2]) {
			t.Errorf("%.40q: told %s", c[1], told)
		}
	}
}

func TestWrittenCellsAreReadBack(t *testing.T) {
	h := newHost(t)
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.StringMatching(`é[a-c,;|\t\n" ]{0,8}z`), 3, 3)
		want := rapid.SliceOfN(cells, 1, 6).Draw(t, "rows")
		var file strings.Builder
		writer := csv.NewWriter(&file)
		writer.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		if err := writer.WriteAll(append([][]string{{"a", "b", "c"}}, want...)); err != nil {
			t.Fatal(err)
		}
		rows, result := h.load("a.csv", file.String(), "")
		var got [][]string
		for _, row := range gjson.Parse(rows).Array() {
			got = append(got, []string{row.Get("a").Str, row.Get("b").Str, row.Get("c").Str})
		}
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Fatalf("%q: got %s, %v", file.String(), rows, result.Err())
		}
	})
}

func TestAnyFileGivesRowsOrAMessage(t *testing.T) {
	h := newHost(t)
	pieces := []string{",", ";", "\n", "\r", `"`, " ", "1", "0", ".", "-", "e", "a", "\xff", "sep=", "```", "[", "]", "{", "}", `{"a":1}`, "(", ")"}
	rapid.Check(t, func(t *rapid.T) {
		content := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		for _, name := range []string{"a.csv", "a.json"} {
			rows, result := h.load(name, content, "")
			if err := result.Err(); !json.Valid([]byte(rows)) && (!errors.Is(err, arenaerr.Validation) || !strings.Contains(err.Error(), name)) {
				t.Fatalf("%q: got %s, %v", content, rows, err)
			}
		}
	})
}
