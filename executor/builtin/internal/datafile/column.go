package datafile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
)

// values decides on a column's type, and returns how to get a row's value: as JSON,
// or else as text. A column is all numbers or all text, so that the postal code
// 10001 stays text beside 02134.
func (s sheet) values(column int, numeric bool, decimal string) (func(row int) (raw, text string), error) {
	if s.isJSON && !numeric {
		return func(row int) (string, string) { return exactJSON(s.rows[row].cell(column)) }, nil
	}
	readings := s.readings(column, numeric, decimal)
	if len(readings.marks) == 0 {
		if numeric {
			bad := readings.refused
			return nil, arenaerr.Validation.Errorf("line %d has %.60q in column %q, which must hold numbers of one style; "+
				"correct it, or check source.decimal", bad.line, s.text(bad, column), s.headers[column])
		}
		return func(row int) (string, string) { return "", unwrapFormula(s.rows[row].cell(column)) }, nil
	}
	mark := readings.marks[0]
	if len(readings.marks) > 1 && readings.doubt.line > 0 {
		if mark = s.markOfOthers(); mark == 0 {
			return nil, arenaerr.Validation.Errorf(`line %d has %q in column %q, which may have decimals or thousands; `+
				`set source.decimal to "." or ",", whichever stands before decimals`, readings.doubt.line, s.text(readings.doubt, column), s.headers[column])
		}
	}
	return func(row int) (string, string) {
		if cell := s.rows[row].cell(column); s.isJSON && isJSONNumber(cell) {
			return cell, ""
		}
		return cmp.Or(number(s.text(s.rows[row], column), mark, numeric), "null"), ""
	}, nil
}

// readings are the ways in which a column can be read as numbers.
type readings struct {
	marks   []byte // the decimal marks that fit every cell
	doubt   record // the first row that they read differently
	refused record // the row that ruled out the last of them
}

func (s sheet) readings(column int, numeric bool, decimal string) readings {
	r := readings{marks: []byte(cmp.Or(decimal, ".,"))}
	hasNumber := numeric
	for _, row := range s.rows {
		text := s.text(row, column)
		if isMissing(text) || s.isJSON && isJSONNumber(row.cell(column)) {
			continue
		}
		hasNumber = true
		var values []string
		r.marks = slices.DeleteFunc(r.marks, func(mark byte) bool {
			values = append(values, number(text, mark, numeric))
			return values[len(values)-1] == ""
		})
		if len(r.marks) == 0 {
			return readings{refused: row}
		} else if len(r.marks) > 1 && values[0] != values[1] && r.doubt.line == 0 {
			r.doubt = row
		}
	}
	if !hasNumber {
		return readings{}
	}
	return r
}

// markOfOthers returns the decimal mark that the file's unambiguous columns agree on, or 0.
func (s sheet) markOfOthers() (mark byte) {
	for column := range s.headers {
		if marks := s.readings(column, false, "").marks; len(marks) == 1 {
			if mark != 0 && mark != marks[0] {
				return 0
			}
			mark = marks[0]
		}
	}
	return mark
}

func (s sheet) text(row record, column int) string {
	if s.isJSON {
		return strings.TrimSpace(gjson.Parse(row.cell(column)).String())
	}
	return row.cell(column)
}

// isMissing knows what programs and people write in place of a number.
func isMissing(text string) bool {
	if text != "" && isDigit(text[len(text)-1]) {
		return false
	}
	return slices.Contains([]string{"", "-", "–", "—", "na", "n/a", "nan", "null", "none", `\n`,
		"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}, strings.ToLower(text))
}

func isJSONNumber(raw string) bool { return raw != "" && (raw[0] == '-' || isDigit(raw[0])) }

// exactJSON makes text of a whole number that a browser would round.
func exactJSON(cell string) (raw, text string) {
	if digits := strings.TrimPrefix(cell, "-"); len(digits) > maxExactDigits && allDigits(digits) {
		return "", cell
	}
	return cmp.Or(cell, "null"), ""
}

// unwrapFormula reads ="007", by which exports keep a spreadsheet from dropping zeros.
func unwrapFormula(cell string) string {
	if inner, ok := strings.CutPrefix(cell, `="`); ok && inner != "" && strings.IndexByte(inner, '"') == len(inner)-1 {
		return inner[:len(inner)-1]
	}
	return cell
}
