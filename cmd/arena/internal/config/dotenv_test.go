package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

// Any text, as a file, is read alike with a byte order mark and CRLF, or is refused
// with the file's name. As a quoted value, it comes back as it was.
func FuzzEnvFile(f *testing.F) {
	for _, text := range []string{"export A=1 # one\nB: 'x\ny'\nA=\n", `A="C:\Users\\"`, "A=pa$SWORD${B}#c", `A="open`, "\xff\xfeA\x00=\x001\x00"} {
		f.Add(text)
	}
	path := filepath.Join(f.TempDir(), ".env")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(content string) (envFile, error) {
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			return readEnvFile(path)
		}
		file, refusal := read(text)
		if refusal != nil && (!errors.Is(refusal, arenaerr.Configuration) || !strings.Contains(refusal.Error(), path)) {
			t.Fatalf("the error lacks its code or the file: %v", refusal)
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00\uFEFF") {
			return
		}
		if saved, err := read("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")); (err == nil) != (refusal == nil) || !maps.Equal(saved, file) {
			t.Fatalf("%v, %v became %v, %v", file, refusal, saved, err)
		}
		quoted := []string{`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`}
		if !strings.Contains(text, "'") {
			quoted = append(quoted, "'"+text+"'")
		}
		for _, written := range quoted {
			if got, err := read("A=" + written + "\nB=2"); err != nil || got["A"].value != strings.TrimSpace(text) || got["B"].value != "2" {
				t.Fatalf("%s gave %q, %v", written, got, err)
			}
		}
	})
}
