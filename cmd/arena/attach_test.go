package main_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	arenatest "github.com/arena/arena/testing"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

func fileServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/far away.png":
			fmt.Fprint(w, pngSignature)
		case "/":
			fmt.Fprint(w, "a,b\n")
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAttachedFilesAndAddressesReachTheModel(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("Seen."))
	outside, site := t.TempDir(), fileServer(t)
	write(t, outside, "near, by.png", pngSignature)
	succeeded(t, arena.Run("-p", "Look", "--attach", filepath.Join(outside, "near, by.png"), "--image", site+"/far%20away.png", "--attach", site))
	contains(t, string(llm.Requests()[0].Body), "data:image/png;base64,", `"url":"`+site+`/far%20away.png"`, "near, by.png", "uploads/far away.png", `\nattachment`)
	contains(t, read(t, arena.Workspace, "uploads/attachment"), "a,b")
	contains(t, read(t, arena.Workspace, "uploads/far away.png"), pngSignature)
}

func TestABadAttachmentLeavesNothing(t *testing.T) {
	arena, _ := scripted(t)
	write(t, arena.Workspace, "good", "fine")
	write(t, arena.Workspace, "big", strings.Repeat("x", 20<<20+1))
	for source, want := range map[string]string{
		"absent": "absent cannot be attached", ".": ". cannot be attached", "big": "20 MB",
		strings.Replace(fileServer(t), "//", "//me:secret@", 1) + "/gone": "404",
	} {
		got := arena.Run("-p", "Look", "--attach", "good", "--attach", source)
		failed(t, got, want)
		lacks(t, got.Stderr, "secret")
	}
	failed(t, arena.Run(append(slices.Repeat([]string{"--attach=good"}, 11), "-p", "Look")...), "at most 10")
	if _, err := os.Stat(filepath.Join(arena.Workspace, "uploads")); err == nil {
		t.Error("something was uploaded")
	}
	contains(t, arena.Run("sessions", "list").Stderr, "no sessions")
}

func TestAPromptOnStdin(t *testing.T) {
	arena, llm := scripted(t)
	llm.Otherwise(arenatest.Say("Read."))
	for i, c := range []struct{ args, input, want string }{
		{"", "\uFEFFPiped\n", "Piped"},
		{"-p -", utf16(t, "Piped\r\n"), "Piped"},
		{"-p Review -", " a diff\n", "Review\n\n a diff"},
		{"-p Alone", "not asked for", "Alone"},
	} {
		succeeded(t, piped(t, arena, c.input, strings.Fields(c.args)...))
		if got := llm.Requests()[i].Last().Content; got != c.want {
			t.Errorf("arena %s sent %q, want %q", c.args, got, c.want)
		}
	}
	failed(t, piped(t, arena, pngSignature), "not UTF-8")
	failed(t, piped(t, arena, strings.Repeat("x", 8<<20+1)), "8 MB")
	failed(t, piped(t, arena, " \n", "-p", "-"), "nothing to do")
}
