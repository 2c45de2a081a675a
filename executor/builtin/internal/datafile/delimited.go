package datafile

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

const (
	// sampleRecords is how many records decide on the separator and the header.
	sampleRecords = 100
	// noSeparator reads a file of one column. No text has it: it is not a character.
	noSeparator = '\uffff'
)

func readDelimited(text string, source Source) (sheet, error) {
	separator, text := declaredSeparator(text)
	if source.Separator != "" {
		separator, _ = utf8.DecodeRuneInString(source.Separator)
		if strings.ContainsRune("\"\r\n\x00\ufffd", separator) {
			return sheet{}, arenaerr.Validation.Errorf("source.separator cannot be %q", separator)
		}
	} else if separator == 0 {
		separator = likelySeparator(text, source.HeaderRow)
	}
	records, err := split(text, separator)
	if err != nil {
		return sheet{}, err
	}
	return underHeader(records, source.HeaderRow)
}

// declaredSeparator takes Excel's "sep=;" off the first line, which stays as an empty one.
func declaredSeparator(text string) (separator rune, rest string) {
	first, _, _ := strings.Cut(text, "\n")
	if line := strings.TrimPrefix(first, `"`); len(line) > len("sep=") && strings.EqualFold(line[:len("sep=")], "sep=") {
		separator, size := utf8.DecodeRuneInString(line[len("sep="):])
		if separator != '"' && strings.Trim(line[len("sep=")+size:], `" `+string(separator)) == "" {
			return separator, text[len(first):]
		}
	}
	return 0, text
}

func newReader(text string, separator rune, lazy bool) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, lazy
	return reader
}

// likelySeparator returns the one that fits the quotes and splits the most records
// alike. The comma loses a tie, since it is also common within cells.
func likelySeparator(text string, headerRow *int) rune {
	const sampleBytes = 256 << 10
	for line := 1; headerRow != nil && line < *headerRow && text != ""; line++ {
		_, text, _ = strings.Cut(text, "\n")
	}
	text = text[:min(len(text), sampleBytes)]
	best, bestScore := rune(noSeparator), 0
	for _, separator := range "\t;,|" {
		sample := unpad(text, separator)
		score := regularity(sample, separator)
		if score > 0 && quotesFit(sample, separator) {
			score += sampleRecords
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

func quotesFit(text string, separator rune) bool {
	reader := newReader(text, separator, false)
	for range sampleRecords {
		if _, err := reader.Read(); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
	return true
}

// regularity counts the records that a separator splits into the same number of cells.
func regularity(text string, separator rune) int {
	reader := newReader(text, separator, true)
	var widths []int // from the first record that it splits
	titled, onlyNumbers, unsplit := false, true, 0
	for range sampleRecords {
		cells, err := reader.Read()
		switch {
		case err != nil || len(cells) == 1 && strings.TrimSpace(cells[0]) == "":
		case len(cells) > 1:
			widths = append(widths, len(cells))
			onlyNumbers = onlyNumbers && isNumber(strings.Join(cells, string(separator)))
		case len(widths) == 0:
			titled = true
		default:
			unsplit++
		}
	}
	if titled && (onlyNumbers || len(widths) <= max(1, unsplit)) {
		return 0 // one column, some of whose cells have the character
	}
	_, count := commonest(widths)
	return count
}

// commonest returns the most frequent value, and the smaller of two that tie.
func commonest(values []int) (value, count int) {
	counts := map[int]int{}
	for _, v := range slices.Sorted(slices.Values(values)) {
		if counts[v]++; counts[v] > count {
			value, count = v, counts[v]
		}
	}
	return value, count
}

// unpad drops the spaces around quoted cells, which encoding/csv refuses.
func unpad(text string, separator rune) string {
	if separator == ' ' || !strings.Contains(text, ` "`) && !strings.Contains(text, `" `) {
		return text
	}
	quoted := regexp.MustCompile(`(?m)(^|` + regexp.QuoteMeta(string(separator)) + `) *("(?:[^"]|"")*") *`)
	return quoted.ReplaceAllString(text, "$1$2")
}

// split returns the records that are not empty. It lets a quote stand within a
// cell, as in 5" nails, but not one that opens a cell and would swallow later rows.
func split(text string, separator rune) ([]record, error) {
	records, err := collect(newReader(text, separator, false))
	if errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote) {
		text = unpad(text, separator)
		records, err = collect(newReader(text, separator, false))
	}
	if errors.Is(err, csv.ErrBareQuote) {
		records, err = collect(newReader(text, separator, true))
	}
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		line := strings.SplitN(text, "\n", fault.StartLine+1)[fault.StartLine-1]
		return nil, arenaerr.Validation.Errorf("line %d, %.80q, has a quoted cell that does not end at a separator; "+
			"close it and double the quotes inside it, or set source.separator", fault.StartLine, line)
	}
	return records, err
}

// collect reads on after a bare quote, so as to find a worse fault.
func collect(reader *csv.Reader) (records []record, bareQuote error) {
	for total := 0; ; {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return records, bareQuote
		case errors.Is(err, csv.ErrBareQuote):
			bareQuote = err
			continue
		case err != nil:
			return nil, err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		line, _ := reader.FieldPos(0)
		r := record{line, cells}
		if r.extent() == 0 {
			continue
		}
		if total += len(cells); total > maxCells {
			return nil, tooMany(maxCells, "cells")
		} else if records = append(records, r); len(records) > MaxRows+sampleRecords {
			return nil, tooMany(MaxRows, "rows")
		}
	}
}
