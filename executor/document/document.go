// Package document extracts the text of PDF, Word, PowerPoint and Excel files.
//
// A damaged PDF or workbook can make its parser loop or fill memory, so each is
// read in a process of its own: the host's binary, run again. For that, the host
// calls [Main] first in its main function.
package document

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/sandbox"
)

// The limits of one reading.
const (
	maxBytes      = 50 << 20  // of the file
	maxUnpacked   = 200 << 20 // of an Office file
	maxCharacters = 500_000   // of its text
	maxPages      = 30        // of a PDF

	timeout         = time.Minute
	calculationTime = 10 * time.Second // for a workbook's formulas
)

// slots bounds how many documents this process reads at once, and with that their memory.
var slots = make(chan struct{}, 4)

// Options configure [Read].
type Options struct {
	// FirstPage is where to start in a PDF. Zero is the first.
	FirstPage int
	// LibreOffice is the program that converts DOC, PPT and XLS. Empty is soffice on PATH.
	LibreOffice string
	// Sandbox confines LibreOffice. It may be nil.
	Sandbox *sandbox.Sandbox
}

// Text is what a document says.
type Text struct {
	Content     string // Markdown
	Pages       int    // how many pages, slides or sheets it has; zero for a Word file
	PagesParsed int    // how many of them Content draws on
	Truncated   bool   // there is more text than one reading gives
	Warning     string // for the reader: what was cut or could not be read
}

// Type returns "pdf", "docx", "pptx", "xlsx", "doc", "ppt" or "xls" for a file with
// this name that starts with head, and "" for any other. Eight bytes of head are enough.
func Type(name string, head []byte) string {
	switch extension := strings.ToLower(path.Ext(name)); {
	case strings.HasPrefix(string(head), "%PDF-"):
		return "pdf"
	case extension == ".docx", extension == ".pptx", extension == ".xlsx":
		return extension[1:]
	case extension == ".docm", extension == ".pptm", extension == ".xlsm":
		return extension[1:4] + "x"
	case (extension == ".doc" || extension == ".ppt" || extension == ".xls") && (isCompound(head) || isZip(head)):
		return extension[1:] // many an .xls is a web page or CSV, and reads as text
	}
	return ""
}

func isCompound(head []byte) bool { return strings.HasPrefix(string(head), "\xd0\xcf\x11\xe0") }

func isZip(head []byte) bool { return strings.HasPrefix(string(head), "PK") }

// Read returns the text of a document that [Type] knows. Errors start with its name.
func Read(ctx context.Context, name string, file io.Reader, options Options) (Text, error) {
	text, err := read(ctx, name, file, options)
	switch {
	case err == nil:
		return text, nil
	case ctx.Err() != nil:
		return Text{}, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
	case errors.Is(err, context.DeadlineExceeded):
		return Text{}, arenaerr.Timeout.Errorf("%s was not read within %v; it may be damaged", name, timeout)
	}
	if coded, ok := errors.AsType[*arenaerr.Error](err); ok {
		return Text{}, coded.Code.Errorf("%s: %w", name, err)
	}
	return Text{}, arenaerr.Validation.Errorf("%s cannot be read; it may be damaged, so save or export it again: %w", name, err)
}

func read(ctx context.Context, name string, file io.Reader, options Options) (text Text, err error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return text, ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return text, err
	}
	switch kind := Type(name, data[:min(len(data), 8)]); {
	case len(data) == 0:
		return text, arenaerr.Validation.Errorf("the file is empty")
	case options.FirstPage < 0:
		return text, arenaerr.Validation.Errorf("it has no page %d: the first is 1", options.FirstPage)
	case len(data) > maxBytes:
		return text, arenaerr.Limit.Errorf("a document may have %d MB at most; split it", maxBytes>>20)
	case kind == "":
		return text, arenaerr.Validation.Errorf("this is not a PDF, Word, PowerPoint or Excel file")
	case kind == "pdf":
		text, err = readPDF(ctx, data, cmp.Or(options.FirstPage, 1))
	case isCompound(data[:min(len(data), 8)]) && strings.HasSuffix(kind, "x"):
		return text, arenaerr.Validation.Errorf("it has a password, or is an old Office file under a new name; save it as %s without a password", kind)
	case isCompound(data[:min(len(data), 8)]):
		if data, err = options.convert(ctx, kind, data); err != nil {
			return text, cmp.Or(ctx.Err(), err)
		}
		fallthrough
	default:
		text, err = readOffice(ctx, kind, data)
	}
	return text.cut(), cmp.Or(ctx.Err(), err)
}

func (t Text) cut() Text {
	characters := 0
	for offset := range t.Content {
		if characters++; characters > maxCharacters {
			t.Content, t.Truncated = t.Content[:offset], true
			t.Warning = strings.TrimSpace(fmt.Sprintf("Only the first %d characters were extracted. %s", maxCharacters, t.Warning))
			break
		}
	}
	return t
}
