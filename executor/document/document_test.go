package document_test

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document"
	"github.com/arena/arena/executor/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	document.Main()
	os.Exit(m.Run())
}

// compound starts an old Office file, or a new one with a password.
const compound = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

func wantError(t *testing.T, err error, name string, code arenaerr.Code, words string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.HasPrefix(err.Error(), name) || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want its name, code %s and %q", name, err, code, words)
	}
}

func refuses(t *testing.T, name string, data []byte, code arenaerr.Code, words string) {
	t.Helper()
	_, err := document.Read(t.Context(), name, bytes.NewReader(data), document.Options{})
	wantError(t, err, name, code, words)
}

// docx returns a Word file whose body is a piece of XML, so many times.
func docx(piece string, times int) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, _ := archive.Create("_rels/.rels")
	fmt.Fprint(part, `<Relationships><Relationship Type="x/officeDocument" Target="/word/document.xml"/></Relationships>`)
	part, _ = archive.Create("word/document.xml")
	fmt.Fprint(part, "<document>")
	for range times {
		fmt.Fprint(part, piece)
	}
	fmt.Fprint(part, "</document>")
	_ = archive.Close()
	return file.Bytes()
}

// pdf returns a file with a page for each content stream.
func pdf(pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}
	var kids strings.Builder
	for _, content := range pages {
		var packed bytes.Buffer
		packer := zlib.NewWriter(&packed)
		fmt.Fprint(packer, content)
		_ = packer.Close()
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R/Resources<</Font<</F<</Subtype/Type1/BaseFont/Courier>>>>>>>>", len(objects)+2),
			fmt.Sprintf("<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", packed.Len(), &packed))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", &kids, len(pages))
	file, table := []byte("%PDF-1.4\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(file))
}

func saying(text string) string { return "BT /F 12 Tf (" + text + ") Tj ET" }

func ExampleRead() {
	file := bytes.NewReader(pdf(saying("Dear reader")))
	text, err := document.Read(context.Background(), "letter.pdf", file, document.Options{})
	fmt.Println(text.Content, err)
	// Output:
	// ## Page 1
	//
	// Dear reader <nil>
}

func TestALongPDFIsReadInParts(t *testing.T) {
	var pages []string
	for i := range 32 {
		pages = append(pages, saying(fmt.Sprint("p", i+1)))
	}
	pages[1] = ""
	file := pdf(pages...)
	text, err := document.Read(t.Context(), "scan", bytes.NewReader(file), document.Options{})
	if err != nil || !text.Truncated || text.Pages != 32 || text.PagesParsed != 30 || !strings.HasSuffix(text.Content, "p30") ||
		text.Warning != "Without text, perhaps scanned: page 2. These are pages 1 to 30 of 32." {
		t.Errorf("got %+v, %v", text, err)
	}
	text, err = document.Read(t.Context(), "scan", bytes.NewReader(file), document.Options{FirstPage: 32})
	if err != nil || text.Truncated || text.Content != "## Page 32\n\np32" {
		t.Errorf("got %+v, %v", text, err)
	}
	_, err = document.Read(t.Context(), "scan", bytes.NewReader(file), document.Options{FirstPage: 33})
	wantError(t, err, "scan", arenaerr.Validation, "the last is 32")
	_, err = document.Read(t.Context(), "scan", bytes.NewReader(file), document.Options{FirstPage: -1})
	wantError(t, err, "scan", arenaerr.Validation, "the first is 1")
}

func TestLongTextIsCutAndSaysSo(t *testing.T) {
	file := docx("<p><t>"+strings.Repeat("é", 1000)+"</t></p>", 600)
	text, err := document.Read(t.Context(), "long.DOCX", bytes.NewReader(file), document.Options{})
	if count := utf8.RuneCountInString(text.Content); err != nil || count != 500_000 || !text.Truncated || text.Warning == "" {
		t.Errorf("%d characters, truncated %v, %v", count, text.Truncated, err)
	}
}

func TestACellKeepsItsColumn(t *testing.T) {
	cell := func(properties, text string) string {
		return "<tc><tcPr>" + properties + "</tcPr><p><t>" + text + "</t></p></tc>"
	}
	file := docx("<tbl><tr>"+cell(`<gridSpan val="2"/><tcPrChange><tcPr><gridSpan val="3"/></tcPr></tcPrChange>`, "a")+cell(`<gridSpan val="-1"/>`, "b")+
		`</tr><tr><trPr><gridBefore val="2"/></trPr>`+cell("", "c")+"</tr></tbl>", 1)
	text, err := document.Read(t.Context(), "form.docx", bytes.NewReader(file), document.Options{})
	if want := "| a |  | b |\n|---|---|---|\n|  |  | c |"; err != nil || text.Content != want {
		t.Errorf("got %q and %v, want %q", text.Content, err, want)
	}
}

func TestABrokenOrGiantDocumentNamesItself(t *testing.T) {
	megabyte := strings.Repeat(" ", 1<<20)
	refuses(t, "bomb.docx", docx(megabyte, 201), arenaerr.Limit, "unpacks to more than 200 MB")
	refuses(t, "token.docx", docx(megabyte, 5), arenaerr.Limit, "4 MB")
	refuses(t, "deep.docx", docx("<p>", 1000), arenaerr.Limit, "200 levels")
	refuses(t, "giant.xlsx", make([]byte, 50<<20+1), arenaerr.Limit, "50 MB")
	refuses(t, "unclosed.docx", docx("<p>", 1), arenaerr.Validation, "word/document.xml")
	refuses(t, "empty.pptx", nil, arenaerr.Validation, "is empty")
	refuses(t, "text.pptx", []byte("text"), arenaerr.Validation, "may be damaged")
	refuses(t, "locked.xlsx", []byte(compound), arenaerr.Validation, "password")
	refuses(t, "stub.pdf", []byte("%PDF-1.4"), arenaerr.Validation, "may be damaged")
	refuses(t, "notes.txt", []byte("text"), arenaerr.Validation, "not a PDF")
}

func TestAPDFThatLoopsCanBeCancelled(t *testing.T) {
	ownChild := bytes.Replace(pdf(saying("x")), []byte("Kids[3 0 R"), []byte("Kids[2 0 R"), 1)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if text, err := document.Read(ctx, "loop.pdf", bytes.NewReader(ownChild), document.Options{}); err == nil && text.Warning == "" {
		t.Errorf("read %+v", text)
	}
}
