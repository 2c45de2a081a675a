package datafile

import (
	"fmt"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// extent is the number of cells up to the last that is not empty.
func (r record) extent() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r record) excerpt() string {
	return fmt.Sprintf("%.80q", strings.Join(r.cells[:r.extent()], " | "))
}

// underHeader finds the header among records, and makes a sheet of what is below it.
func underHeader(records []record, headerRow *int) (sheet, error) {
	if len(records) == 0 {
		return sheet{}, arenaerr.Validation.Errorf("it has only empty cells")
	}
	if headerRow != nil && *headerRow == 0 {
		return named(record{}, records)
	}
	at, err := findHeader(records, headerRow)
	if err != nil {
		return sheet{}, err
	}
	header, rows := records[at], records[at+1:]
	if header.extent() > 1 { // joined files repeat it
		rows = slices.DeleteFunc(rows, func(row record) bool { return slices.Equal(row.cells, header.cells) })
	}
	for _, row := range rows {
		if row.extent() > len(header.cells) {
			return sheet{}, arenaerr.Validation.Errorf("line %d, %s, has %d cells, but the header in line %d has %d; quote cells that contain the "+
				"separator, or set source.separator or source.headerRow", row.line, row.excerpt(), row.extent(), header.line, len(header.cells))
		}
	}
	s, err := named(header, rows)
	if s.notes = s.totalNote(); err != nil || headerRow != nil {
		return s, err
	}
	if at > 0 {
		s.notes = append(s.notes, fmt.Sprintf("Line %d is taken as the header, and what is above it is left out. "+
			"If that is wrong, set source.headerRow.", header.line))
	}
	return s.withoutSubheader(header)
}

func findHeader(records []record, headerRow *int) (int, error) {
	if headerRow != nil {
		at := slices.IndexFunc(records, func(r record) bool { return r.line == *headerRow })
		if at < 0 {
			return 0, arenaerr.Validation.Errorf("no row starts in line %d; source.headerRow counts every line, from 1", *headerRow)
		}
		return at, nil
	}
	var extents []int
	for _, r := range records[:min(len(records), sampleRecords)] {
		if r.extent() > 1 {
			extents = append(extents, r.extent())
		}
	}
	usual, _ := commonest(extents)
	at := 0
	for at+1 < len(records) && isTitle(records[at], records[at+1], usual) {
		at++
	}
	header := records[at]
	if !slices.ContainsFunc(header.cells, func(cell string) bool { return cell != "" && !isNumber(cell) }) {
		return 0, arenaerr.Validation.Errorf("line %d, %s, has only numbers, and may be a header or data; "+
			"set source.headerRow to the header's line, or to 0 if there is none", header.line, header.excerpt())
	}
	return at, nil
}

// isTitle reports whether a record is much narrower than the table, or is narrower
// and stands apart from it, or is a comment.
func isTitle(r, next record, usualExtent int) bool {
	apart := next.line > r.line+1+strings.Count(strings.Join(r.cells, ""), "\n")
	comment := strings.HasPrefix(r.cells[0], "# ") && len(r.cells) != len(next.cells)
	return comment || r.extent()*2 <= usualExtent || r.extent() < usualExtent && apart
}

// named gives each column a name of its own, and drops those that are wholly empty.
func named(header record, rows []record) (sheet, error) {
	width := header.extent()
	for _, row := range rows {
		width = max(width, row.extent())
	}
	if width > MaxColumns {
		return sheet{}, tooMany(MaxColumns, "columns")
	}
	s := sheet{rows: rows}
	var kept []int
	for column := range width {
		name := oneLine(header.cell(column))
		if name == "" {
			if !slices.ContainsFunc(rows, func(row record) bool { return row.cell(column) != "" }) {
				continue
			}
			name = fmt.Sprintf("Column %d", len(kept)+1)
		}
		unique := name
		for n := 2; slices.Contains(s.headers, unique) || unique != name && slices.Contains(header.cells, unique); n++ {
			unique = fmt.Sprintf("%s (%d)", name, n)
		}
		s.headers, kept = append(s.headers, unique), append(kept, column)
	}
	for i, row := range rows {
		cells := row.cells[:0]
		for _, column := range kept {
			if column < len(row.cells) {
				cells = append(cells, row.cells[column])
			}
		}
		rows[i].cells = cells
	}
	return s, nil
}
