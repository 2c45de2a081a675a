// Package pages serves the built browser code: the web app, /sdk.js and /widgets.js.
package pages

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// pagePolicy lets the page load nothing from another host but the frames of
// widgets' views, whose origin is only known at run time.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; font-src 'self'; " +
	"img-src 'self' data: blob:; media-src 'self' blob:; frame-src 'self' blob: %s; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

var mediaTypes = map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".txt": "text/plain"}

// asset is a file with what is worked out for it on its first request.
type asset struct {
	plain, gzipped []byte
	tag            string
}

// Site is the handler of a folder's files, which must never change.
type Site struct {
	files       fs.FS
	dir         string
	frameOrigin func(*http.Request) string
	assets      sync.Map // of func() asset, by name, so the folder bounds it
}

// New returns the site in a folder of files. FrameOrigin returns the one other origin
// that the page may frame, or "".
func New(files fs.FS, dir string, frameOrigin func(*http.Request) string) *Site {
	return &Site{files: files, dir: dir, frameOrigin: frameOrigin}
}

// Has reports whether a URL's path is one of the site's.
func (s *Site) Has(urlPath string) bool { return s.nameOf(urlPath) != "" }

// nameOf returns the file that a URL's path stands for, or "".
func (s *Site) nameOf(urlPath string) string {
	if id, ok := strings.CutPrefix(urlPath, "/agent/"); urlPath == "/" || ok && id != "" && !strings.Contains(id, "/") {
		return s.dir + "/index.html"
	}
	if mediaTypes[path.Ext(urlPath)] == "" {
		return ""
	}
	if info, err := fs.Stat(s.files, s.dir+urlPath); err != nil || info.IsDir() {
		return ""
	}
	return s.dir + urlPath
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := s.nameOf(r.URL.Path)
	if name == "" {
		http.NotFound(w, r)
		return
	}
	load, _ := s.assets.LoadOrStore(name, sync.OnceValue(func() asset { return s.prepare(name) }))
	file, header := load.(func() asset)(), w.Header()
	header.Set("Content-Type", mediaTypes[path.Ext(name)]+"; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-cache")
	if strings.HasPrefix(r.URL.Path, "/assets/") { // their names hold their hashes
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	if path.Ext(name) == ".html" {
		header.Set("Content-Security-Policy", fmt.Sprintf(pagePolicy, s.frameOrigin(r)))
	}
	header.Add("Vary", "Accept-Encoding")
	body, tag := file.plain, file.tag
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		body, tag = file.gzipped, tag+"-gzip"
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// prepare cannot fail: the file is embedded, and a buffer takes every write.
func (s *Site) prepare(name string) asset {
	plain, _ := fs.ReadFile(s.files, name)
	var gzipped bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression)
	_, _ = compressor.Write(plain)
	_ = compressor.Close()
	sum := sha256.Sum256(plain)
	return asset{plain: plain, gzipped: gzipped.Bytes(), tag: fmt.Sprintf("%x", sum[:12])}
}
