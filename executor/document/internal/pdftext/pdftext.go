// Package pdftext turns the pages of a PDF into lines of text. It bounds neither
// its time nor its memory, so run it in a process that can be ended.
package pdftext

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// Result is what was found in a PDF.
type Result struct {
	Total     int
	Pages     []Page
	Encrypted bool
	Fault     string // why nothing could be read
}

// Page is the text of one page, in the order in which it is drawn.
type Page struct {
	Text    string
	Damaged bool
}

// Read returns up to count pages from first on, and stops once it has more than limit characters.
func Read(data []byte, first, count, limit int) (result Result) {
	defer func() {
		if fault := recover(); fault != nil {
			result = Result{Fault: fmt.Sprintf("%.200v", fault)}
		}
	}()
	data = plain(data)
	reader, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Result{Fault: fmt.Sprintf("%.200v", err), Encrypted: errors.Is(err, pdf.ErrInvalidPassword) || strings.Contains(err.Error(), "encryption")}
	}
	if result.Total = reader.NumPage(); result.Total < 1 {
		return Result{Fault: "it has no pages"}
	}
	for number := first; number <= result.Total && len(result.Pages) < count && limit >= 0; number++ {
		page := readPage(reader, number, limit)
		result.Pages, limit = append(result.Pages, page), limit-utf8.RuneCountInString(page.Text)
	}
	return result
}

// plain removes what the parser refuses but need not: a version of 2.0, a space
// after the version, and bytes after the end.
func plain(data []byte) []byte {
	const header, end = "%PDF-1.7\n", "%%EOF"
	if last := bytes.LastIndex(data, []byte(end)); last > len(header) {
		copy(data, header)
		return data[:last+len(end)]
	}
	return data
}

func readPage(reader *pdf.Reader, number, limit int) (page Page) {
	p := pen{state: state{ctm: identity, stretch: 1}, limit: (limit + 1) * utf8.UTFMax}
	defer func() {
		page.Damaged = recover() != nil || page.Damaged
		page.Text = strings.TrimSpace(p.out.String())
	}()
	source := reader.Page(number)
	if contents := source.V.Key("Contents"); !contents.IsNull() {
		p.draw(contents, source.Resources(), 0)
	}
	return Page{Damaged: source.V.IsNull()}
}
