package datafile

import (
	"fmt"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// withoutSubheader looks at a first row that has only words where the later ones
// have numbers. A row of units is left out; a second header is for the caller to settle.
func (s sheet) withoutSubheader(header record) (sheet, error) {
	if len(s.rows) < 2 {
		return s, nil
	}
	first, later := s.rows[0], sheet{rows: s.rows[1:min(len(s.rows), sampleRecords)]}
	numeric, onlyUnits := 0, true
	for column := range s.headers {
		switch cell := first.cell(column); {
		case len(later.readings(column, false, "").marks) == 0:
			onlyUnits = onlyUnits && cell == ""
		case isNumber(cell):
			return s, nil
		case !isMissing(cell):
			numeric++
		}
	}
	switch {
	case onlyUnits && first.cell(0) == "":
		s.rows = s.rows[1:]
		s.notes = append(s.notes, fmt.Sprintf("Line %d, %s, is taken as units, and left out. To keep it, set source.headerRow to %d.",
			first.line, first.excerpt(), header.line))
	case numeric == 0:
	case numeric > 1 || slices.Contains(header.cells[1:max(1, header.extent())], ""):
		return s, arenaerr.Validation.Errorf("line %d, %s, has words where later rows have numbers, and may be the header; "+
			"set source.headerRow to %d if it is, or else to %d", first.line, first.excerpt(), first.line, header.line)
	default:
		s.notes = append(s.notes, fmt.Sprintf("Line %d, %s, has a word where later rows have numbers. If it is the header, set source.headerRow.",
			first.line, first.excerpt()))
	}
	return s, nil
}

// totalNote points out a closing total, which is kept but would dwarf a chart.
func (s sheet) totalNote() []string {
	if len(s.rows) < 2 {
		return nil
	}
	last := s.rows[len(s.rows)-1]
	label := strings.ToLower(strings.TrimRight(last.cell(0), ":："))
	if !slices.Contains([]string{"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计"}, label) {
		return nil
	}
	return []string{fmt.Sprintf("The last row, in line %d, looks like a total, and is shown with the others.", last.line)}
}
