package builtin_test

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
)

type textData struct {
	Content, Warning string
	Size             int64
	Truncated        bool
}

func (h host) read(name string) textData {
	h.t.Helper()
	return dataOf[textData](h.t, h.call("read_file", object{"path": name}))
}

func TestWriteReadEditPresent(t *testing.T) {
	h := newHost(t)
	wrote := h.call("write_file", object{"path": "/home/user/new/a.md", "content": "one\ntwo\n"})
	wantData(t, wrote, `{"status":"success"}`)
	wantFiles(t, wrote, "new/a.md")
	wantData(t, h.call("read_file", object{"path": "~/new/a.md"}), `{"kind":"text","lines":3,"size":8,"content":"one\ntwo\n"}`)

	check(t, os.Symlink("new/a.md", h.path("link.md")))
	edited := h.call("edit_file", object{"path": "link.md", "old_text": "one", "new_text": "$1"})
	wantData(t, edited, `{"status":"success","message":"Edited link.md."}`)
	wantFiles(t, edited, "new/a.md")
	if got := h.get("new/a.md"); got != "$1\ntwo\n" {
		t.Errorf("edited to %q", got)
	}

	presented := h.call("present_file", object{"path": "~/new/a.md"})
	wantData(t, presented, `{"status":"success","path":"~/new/a.md"}`)
	wantFiles(t, presented, "new/a.md")
	if !presented.Files[0].Presented {
		t.Error("the file is not marked as presented")
	}

	wantFiles(t, h.call("write_file", object{"path": ".hidden", "content": ""}))
	h.refuses("present_file", object{"path": ".hidden"}, arenaerr.Denied, "dot")
	h.refuses("present_file", object{"path": "new"}, arenaerr.NotFound, "folder")
	h.refuses("edit_file", object{"path": "absent", "old_text": "a", "new_text": "b"}, arenaerr.NotFound, "absent")
}

func TestReadDecodesText(t *testing.T) {
	h := newHost(t)
	for _, row := range []struct {
		raw, want string
		warns     bool
	}{
		{"", "", false},
		{"\xef\xbb\xbfa€", "a€", false},
		{"\xff\xfea\x00\xac\x20", "a€", false},
		{"\xfe\xff\x00a\x20\xac", "a€", false},
		{"\xff\xfe", "", false},
		{"BMI,height,weight,age", "BMI,height,weight,age", false},
		{"a\uFFFD", "a\uFFFD", false},
		{"caf\xe9", "caf\uFFFD", true},
		{"\xff\xfea\x00b", "a\uFFFD", true},
	} {
		h.put("f", row.raw)
		if got := h.read("f"); got.Content != row.want || (got.Warning != "") != row.warns {
			t.Errorf("%q reads as %+v", row.raw, got)
		}
	}
}

func TestReadCutsAGiantFileBetweenCharacters(t *testing.T) {
	h := newHost(t)
	for _, character := range []string{"€", "😀", "\x01"} {
		content := "a" + strings.Repeat(character, 600_000)
		h.put("f", content)
		check(t, os.Truncate(h.path("f"), 1<<30))
		got := h.read("f")
		if !got.Truncated || got.Size != 1<<30 || len(got.Content) < 500_000 || !strings.HasPrefix(content, got.Content) || !strings.Contains(got.Warning, "offset") {
			t.Errorf("%q: %d bytes, truncated %v, warning %q", character, len(got.Content), got.Truncated, got.Warning)
		}
	}
}

func TestReadImagesAndOtherBinaries(t *testing.T) {
	h := newHost(t)
	const png = "\x89PNG\r\n\x1a\n\x00\x00"
	h.put("shot.dat", png)
	result := h.call("read_file", object{"path": "shot.dat"})
	wantData(t, result, `[{"text":"Read the image shot.dat (image/png, 10 bytes)."}]`)
	if len(result.Images) != 1 || result.Images[0].MediaType != "image/png" || string(result.Images[0].Data) != png {
		t.Errorf("images: %+v", result.Images)
	}
	check(t, os.Truncate(h.path("shot.dat"), 21<<20))
	h.refuses("read_file", object{"path": "shot.dat"}, arenaerr.Limit, "20 MB")

	h.put("a.zip", "PK\x03\x04\x00")
	wantData(t, h.call("read_file", object{"path": "a.zip"}), `{"status":"success","path":"a.zip","mime_type":"application/zip","size":5}`)
	h.put("unmarked.txt", "a\x00b\x00")
	if got := h.read("unmarked.txt"); got.Content != "" || !strings.Contains(got.Warning, "UTF-16") {
		t.Errorf("got %+v", got)
	}
}

func TestEditKeepsEveryOtherByte(t *testing.T) {
	h := newHost(t)
	for name, row := range map[string]struct{ before, old, replacement, after string }{
		"first match only":       {"a a", "a", "b", "b a"},
		"CRLF":                   {"a\r\nb\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\n"},
		"CRLF in the arguments":  {"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		"starts at a line's end": {"a\r\nb\r\n", "\nb", "", "a\r\n"},
		"one line becomes two":   {"alpha\nbeta\r\ngamma\n", "beta", "b\nc", "alpha\nb\r\nc\r\ngamma\n"},
		"mixed, a line changed":  {"alpha\nbeta\r\ngamma\n", "alpha\nbeta\ngamma\n", "alpha\nB\ngamma\n", "alpha\nB\r\ngamma\n"},
		"mixed, lines shifted":   {"alpha\nbeta\r\ngamma\n", "alpha\nbeta\ngamma\n", "new\nalpha\nbeta\ngamma\n", "new\nalpha\nbeta\r\ngamma\n"},
		"last line of CRLF":      {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"no final newline":       {"one\ntwo", "one", "1", "1\ntwo"},
		"GBK":                    {"x = 1\n\xd6\xd0\xce\xc4", "x = 1", "x = 2", "x = 2\n\xd6\xd0\xce\xc4"},
		"UTF-8 and a stray byte": {"é\n\xe9", "é", "è", "è\n\xe9"},
		"UTF-8 with a BOM":       {"\xef\xbb\xbfa\n", "a", "€", "\xef\xbb\xbf€\n"},
		"UTF-16LE":               {"\xff\xfea\x00\r\x00\n\x00", "a\n", "€\n", "\xff\xfe\xac\x20\r\x00\n\x00"},
		"UTF-16BE":               {"\xfe\xff\x00a", "a", "b", "\xfe\xff\x00b"},
	} {
		h.put("f", row.before)
		h.call("edit_file", object{"path": "f", "old_text": row.old, "new_text": row.replacement})
		if got := h.get("f"); got != row.after {
			t.Errorf("%s: got %q, want %q", name, got, row.after)
		}
	}
}

func TestRefusedEditChangesNothing(t *testing.T) {
	h := newHost(t)
	for _, row := range []struct {
		before, old, replacement string
		code                     arenaerr.Code
		words                    string
	}{
		{"a", "b", "c", arenaerr.NotFound, "Context not found."},
		{"a", "", "c", arenaerr.Validation, "old_text"},
		{"caf\xe9", "caf\uFFFD", "c", arenaerr.NotFound, "not valid UTF-8"},
		{"a \xd6\xd0", "a", "文", arenaerr.Validation, "two encodings"},
		{"\xff\xfea\x00\x00\xd8", "a", "b", arenaerr.Validation, "damaged UTF-16"},
		{"a\x00b\x00", "a", "c", arenaerr.Validation, "binary"},
		{"a\r\n", "a\r\n", "a\n", arenaerr.Validation, "line endings"},
	} {
		h.put("f", row.before)
		h.refuses("edit_file", object{"path": "f", "old_text": row.old, "new_text": row.replacement}, row.code, row.words)
		if got := h.get("f"); got != row.before {
			t.Errorf("%q became %q", row.before, got)
		}
	}
}

func TestEditIsTheSameWithEitherLineEnding(t *testing.T) {
	h := newHost(t)
	words := rapid.StringOf(rapid.RuneFrom([]rune("ab€\n")))
	rapid.Check(t, func(t *rapid.T) {
		old, replacement := words.Filter(func(s string) bool { return s != "" }).Draw(t, "old"), words.Draw(t, "new")
		clean := words.Draw(t, "head") + old + words.Draw(t, "tail") + "\n"
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		h.put("f", strings.ReplaceAll(clean, "\n", ending))
		h.call("edit_file", object{"path": "f", "old_text": old, "new_text": replacement})
		if got, want := h.get("f"), strings.ReplaceAll(strings.Replace(clean, old, replacement, 1), "\n", ending); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
