package builtin_test

import (
	"archive/zip"
	"fmt"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
)

func TestReadGivesADocumentsText(t *testing.T) {
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"_rels/.rels":       `<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>`,
		"word/document.xml": `<document><p><t>one</t></p><p><t>two</t></p><p><t>three</t></p></document>`,
	} {
		part, err := archive.Create(name)
		check(t, err)
		fmt.Fprint(part, content)
	}
	check(t, archive.Close())
	h := newHost(t).plant(map[string]string{"a.docx": file.String(), "torn.docx": file.String()[:100], "export.xls": "a,b\n"})

	wantData(t, h.call("read_file", object{"path": "a.docx", "offset": 3, "limit": 2}), fmt.Sprintf(`{"status": "success", "path": "a.docx",
		"mime_type": "application/vnd.openxmlformats-officedocument.wordprocessingml.document", "size": %d,
		"document_type": "docx", "content": "two\n\n", "next_offset": 5}`, file.Len()))
	h.refuses("read_file", object{"path": "torn.docx"}, arenaerr.Validation, "torn.docx cannot be read")
	if got := h.read("export.xls"); got.Content != "a,b\n" {
		t.Errorf("CSV under another name reads as %+v", got)
	}
}
