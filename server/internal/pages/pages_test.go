package pages_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/arena/arena/server/internal/pages"
)

var site = pages.New(os.DirFS("../../web"), "dist", func(*http.Request) string { return "http://views.test" })

func get(path string, headers ...string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	site.ServeHTTP(reply, request)
	return reply
}

func TestOnlyItsOwnPathsAreServed(t *testing.T) {
	for path, want := range map[string]bool{
		"/": true, "/agent/1-2": true, "/sdk.js": true, "/widgets.js": true,
		"/agent/": false, "/agent/1/x": false, "/assets": false, "//sdk.js": false, "/../scripts/build.js": false, "/api/x.js": false,
	} {
		if site.Has(path) != want || (get(path).Code == http.StatusOK) != want {
			t.Errorf("%s: Has is %v and the status %d", path, site.Has(path), get(path).Code)
		}
	}
}

func TestFilesAreCompressedAndRevalidated(t *testing.T) {
	plain, packed := get("/sdk.js"), get("/sdk.js", "Accept-Encoding", "br, gzip")
	reader, err := gzip.NewReader(packed.Body)
	if err != nil {
		t.Fatal(err)
	}
	if unpacked, _ := io.ReadAll(reader); !bytes.Equal(unpacked, plain.Body.Bytes()) {
		t.Error("the two encodings differ")
	}
	if got := plain.Header().Get("Content-Type"); got != "text/javascript; charset=utf-8" {
		t.Errorf("the type is %s", got)
	}
	if got := get("/sdk.js", "If-None-Match", plain.Header().Get("ETag")).Code; got != http.StatusNotModified {
		t.Errorf("a known ETag gives %d", got)
	}
}

func TestThePageLoadsLittleAndOnlyFromHere(t *testing.T) {
	page := get("/")
	if policy := page.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") ||
		!strings.Contains(policy, "frame-src 'self' blob: http://views.test;") {
		t.Errorf("the policy is %s", policy)
	}
	size := get("/", "Accept-Encoding", "gzip").Body.Len()
	files := regexp.MustCompile(`(?:src|href)="(/[^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1)
	for _, file := range files {
		reply := get(file[1], "Accept-Encoding", "gzip")
		if size += reply.Body.Len(); !strings.Contains(reply.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s: %d, %v", file[1], reply.Code, reply.Header())
		}
	}
	if t.Logf("the page and its %d files are %d bytes", len(files), size); len(files) < 2 || size > 200_000 {
		t.Error("that must be a script and a stylesheet at least, and 200 KB at most")
	}
}
