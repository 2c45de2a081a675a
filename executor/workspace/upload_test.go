package workspace_test

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

func TestUploadNames(t *testing.T) {
	w := newWorkspace(t)
	for _, row := range [][2]string{
		{"report.csv", "report.csv"},
		{"report.csv", "report-2.csv"},
		{"report.csv", "report-3.csv"},
		{"e\u0301.txt", "\u00e9.txt"},
		{" a\t\r\n\x00b ", "a b"},
		{`../x\<y>`, "_x__y_"},
		{". .env", "env"},
		{strings.Repeat("a", 300) + ".txt", strings.Repeat("a", 176) + ".txt"},
		{strings.Repeat("数", 180) + ".csv", strings.Repeat("数", 83) + ".csv"},
		{strings.Repeat("数", 180) + ".csv", strings.Repeat("数", 83) + "-2.csv"},
	} {
		got, err := w.Upload(row[0], "", strings.NewReader("x"))
		if err != nil || got.Name != row[1] || got.Path != "uploads/"+row[1] {
			t.Errorf("Upload(%q) = %+v, %v; want %q", row[0], got, err, row[1])
		}
	}
}

func TestEveryUploadCanBeCited(t *testing.T) {
	w := newWorkspace(t)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringN(0, 300, -1).Draw(t, "name") + "x"
		uploaded, err := w.Upload(name, "", strings.NewReader(name))
		if err != nil {
			t.Fatal(err)
		}
		if cited, err := w.Attachment(uploaded.Path); cited != uploaded {
			t.Fatalf("uploaded %+v, cited %+v, %v", uploaded, cited, err)
		}
	})
}

func TestUploadTypes(t *testing.T) {
	w := newWorkspace(t)
	for _, row := range []struct{ name, declared, body, want string }{
		{"a.txt", "text/plain", "\x89PNG\r\n\x1a\n", "image/png"},
		{"a", "", "\xff\xd8\xff\xe0", "image/jpeg"},
		{"a", "", "GIF89a", "image/gif"},
		{"a", "", "RIFF1234WEBP", "image/webp"},
		{"a", "", "BM345678901234\x28\x00\x00\x00", "image/bmp"},
		{"a.CSV", "application/vnd.ms-excel", "BMI,height,weight,age\n", "text/csv"},
		{"a.ts", "video/mp2t", "", "text/plain"},
		{"a", "Text/X-Notes; charset=utf-8", "", "text/x-notes"},
		{"a", "nonsense", "", "application/octet-stream"},
	} {
		got, err := w.Upload(row.name, row.declared, iotest.OneByteReader(strings.NewReader(row.body)))
		if err != nil || got.MediaType != row.want || got.Size != int64(len(row.body)) {
			t.Errorf("%+v gave %+v, %v", row, got, err)
		}
	}
}

func TestRacingUploadsKeepTheirOwnContent(t *testing.T) {
	w := newWorkspace(t)
	uploaded := make([]workspace.Attachment, 16)
	var uploads sync.WaitGroup
	for i := range uploaded {
		uploads.Go(func() {
			var err error
			if uploaded[i], err = w.Upload("same.txt", "", strings.NewReader(strconv.Itoa(i))); err != nil {
				t.Error(err)
			}
		})
	}
	uploads.Wait()
	for i, attachment := range uploaded {
		if got := contentOf(t, in(w, attachment.Path)); got != strconv.Itoa(i) {
			t.Errorf("upload %d holds %s", i, got)
		}
	}
}

func TestFailedUploadLeavesNothing(t *testing.T) {
	w := newWorkspace(t)
	body := make([]byte, workspace.MaxUploadBytes+1)
	_, err := w.Upload("big", "", bytes.NewReader(body))
	wantCode(t, err, arenaerr.Limit)
	_, err = w.Upload("cut", "", io.MultiReader(strings.NewReader("start"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	wantCode(t, err, arenaerr.Validation)
	for _, name := range []string{"", " .. ", "\xff"} {
		_, err = w.Upload(name, "", strings.NewReader("x"))
		wantCode(t, err, arenaerr.Validation)
	}
	wantTree(t, w.Dir())

	_, err = w.Upload("largest", "", bytes.NewReader(body[1:]))
	check(t, err)
}

func TestCitingAnAttachment(t *testing.T) {
	w := newWorkspace(t, "uploads/a.csv", "uploads/dir/b", "uploads/.hidden", "other")
	check(t, os.Symlink("../other", in(w, "uploads/link")))
	got, err := w.Attachment("/home/user/uploads/a.csv")
	if want := (workspace.Attachment{Name: "a.csv", Path: "uploads/a.csv", MediaType: "text/csv", Size: 13}); got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, cited := range []string{"", "other", "uploads", "uploads/dir/b", "uploads/../other", "uploads/link", "uploads/.hidden", "../uploads/a.csv"} {
		_, err := w.Attachment(cited)
		wantCode(t, err, arenaerr.Validation)
		if err.Error() != "attachment path must reference a file in /home/user/uploads/" {
			t.Errorf("%q: %v", cited, err)
		}
	}
	for _, cited := range []string{"uploads/absent", "uploads/dir"} {
		_, err := w.Attachment(cited)
		wantCode(t, err, arenaerr.NotFound)
	}
}
