package document

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document/internal/pdftext"
)

func readPDF(ctx context.Context, data []byte, first int) (Text, error) {
	found, err := runWorker[pdftext.Result](ctx, data, "pdf", strconv.Itoa(first))
	switch {
	case err != nil:
		return Text{}, err
	case found.Encrypted:
		return Text{}, arenaerr.Validation.Errorf("it is encrypted; save it without a password or restrictions")
	case found.Fault != "":
		return Text{}, errors.New(found.Fault)
	case first > found.Total:
		return Text{}, arenaerr.Validation.Errorf("it has no page %d: the last is %d", first, found.Total)
	}
	var content strings.Builder
	var damaged, empty, garbled []string
	for i, page := range found.Pages {
		number := strconv.Itoa(first + i)
		fmt.Fprintf(&content, "## Page %s\n\n%s\n\n", number, page.Text)
		switch {
		case page.Damaged:
			damaged = append(damaged, number)
		case page.Text == "":
			empty = append(empty, number)
		case strings.ContainsRune(page.Text, utf8.RuneError):
			garbled = append(garbled, number)
		}
	}
	text := Text{Content: strings.TrimSpace(content.String()), Pages: found.Total, PagesParsed: len(found.Pages)}
	text.Warning = about("Damaged, so text may be missing", damaged) + about("Without text, perhaps scanned", empty) +
		about("With characters that their font does not name, shown as U+FFFD", garbled)
	if last := first + len(found.Pages) - 1; last < found.Total {
		text.Truncated = true
		text.Warning += fmt.Sprintf("These are pages %d to %d of %d.", first, last, found.Total)
	}
	text.Warning = strings.TrimSpace(text.Warning)
	return text, nil
}

func about(finding string, pages []string) string {
	if pages == nil {
		return ""
	}
	return finding + ": page " + strings.Join(pages, ", ") + ". "
}
