package document_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/testing/arenabin"
)

const (
	report = "# Harvest report\n\nThe office in Zürich sold 12 crates, for €340.\n\n" +
		"| Fruit | Crates |\n|---|---|\n| Pear\\|Quince | 12 |\n\nУрожай хороший."
	sales = "## Sheet: Sales\n\n| 日期 | Share | Total |\n|---|---|---|\n| 2024-02-29 | 12.5% | 0.3 |\n|  |  | 1234567 |\n\n" +
		"## Sheet: Notes\n\n| Crates by store |  |  |\n|---|---|---|\n| 007 | 3 | #DIV/0! |\n\n### Notes\n\n- B2: Count again\n\n" +
		"## Sheet: Shifts (hidden)\n\n| 08:30:00 | not yet |\n|---|---|"
	lease = "Pay within 14 days.\n\nSee the map first.\n\n- Prune in March\n\nNo dogs\n\n" +
		"| Plot |  | Rent |\n|---|---|---|\n| North | Pears | 40 |\n|  | Plums | 25 |\n\n## (header)\n\nDraft\n\n## (footer)\n\nOrchard lease\n\n" +
		"## (footnotes)\n\nWorking days\n\n## (endnotes)\n\nUnless it freezes\n\n## (comments)\n\nWhich map?"
	talk = "## Slide 1\n\nWhy pears\n\n### Notes\n\nSpeak slowly\n\n## Slide 2\n\nThey keep\nwell\n\n" +
		"## Slide 3\n\n| Kind | Weeks |\n|---|---|\n| Bosc | 12 |\n| All are picked green |  |\n\nIn a cold room"
	printed = "## Page 1\n\nHarvest report\nThe office in Zürich sold 12 crates, for €340.\nFruit Crates\nPear|Quince 12\nУрожай хороший."
)

func TestWhatLibreOfficeSavesIsRead(t *testing.T) {
	arenabin.Require(t, "soffice")
	dir := t.TempDir()
	box, err := sandbox.New(sandbox.Options{Cache: t.TempDir()})
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	}
	for _, c := range []struct {
		source, format, want string
		box                  *sandbox.Sandbox
	}{
		{"report.fodt", "docx", report, nil}, {"report.fodt", "pdf", printed, nil}, {"report.fodt", "doc", report, box},
		{"lease.fodt", "docx", lease, nil}, {"sales.fods", "xlsx", sales, nil}, {"sales.fods", "xls", sales, nil},
		{"talk.fodp", "pptx", talk, nil}, {"talk.fodp", "ppt", talk, box},
	} {
		t.Run(c.source+" as "+c.format, func(t *testing.T) {
			output, err := exec.CommandContext(t.Context(), "soffice", "-env:UserInstallation=file://"+dir+"/profile",
				"--headless", "--convert-to", c.format, "--outdir", dir, "testdata/"+c.source).CombinedOutput()
			name := strings.TrimSuffix(c.source, filepath.Ext(c.source)) + "." + c.format
			data, readErr := os.ReadFile(filepath.Join(dir, name))
			if err != nil || readErr != nil {
				t.Fatalf("%v, %v: %s", err, readErr, output)
			}
			text, err := document.Read(t.Context(), name, bytes.NewReader(data), document.Options{Sandbox: c.box})
			if err != nil || text.Content != c.want || text.Warning != "" {
				t.Errorf("got %q with %q and %v\nwant %q", text.Content, text.Warning, err, c.want)
			}
			if strings.HasSuffix(c.format, "x") || c.format == "pdf" {
				refuses(t, name, data[:len(data)/2], arenaerr.Validation, "may be damaged")
			}
		})
	}
}

func TestAnOldFormatSaysWhatItNeeds(t *testing.T) {
	_, err := document.Read(t.Context(), "a.xls", strings.NewReader(compound), document.Options{LibreOffice: filepath.Join(t.TempDir(), "absent")})
	wantError(t, err, "a.xls", arenaerr.Configuration, "needs LibreOffice")
}
