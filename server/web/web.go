// Package web serves the browser code that is built into the binary: the web
// app, /sdk.js and /widgets.js. Its TypeScript source is in src, and
// "npm run build" makes dist of it.
package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

//go:embed dist
var dist embed.FS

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

// nameOf returns the file of dist that a URL's path stands for, or "".
func nameOf(urlPath string) string {
	if id, ok := strings.CutPrefix(urlPath, "/agent/"); urlPath == "/" || ok && id != "" && !strings.Contains(id, "/") {
		return "dist/index.html"
	}
	if mediaTypes[path.Ext(urlPath)] == "" {
		return ""
	}
	if info, err := fs.Stat(dist, "dist"+urlPath); err != nil || info.IsDir() {
		return ""
	}
	return "dist" + urlPath
}

// Serves reports whether a URL's path is one of the Handler's.
func Serves(urlPath string) bool { return nameOf(urlPath) != "" }

// Handler serves the embedded files. FrameOrigin, which may be nil, returns the
// one other origin that the page may frame, or "".
func Handler(frameOrigin func(*http.Request) string) http.Handler {
	var assets sync.Map // by name, so dist bounds it
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := nameOf(r.URL.Path)
		if name == "" {
			http.NotFound(w, r)
			return
		}
		load, _ := assets.LoadOrStore(name, sync.OnceValue(func() asset { return prepare(name) }))
		file, header := load.(func() asset)(), w.Header()
		header.Set("Content-Type", mediaTypes[path.Ext(name)]+"; charset=utf-8")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		if strings.HasPrefix(name, "dist/assets/") { // their names hold their hashes
			header.Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		if path.Ext(name) == ".html" {
			frames := ""
			if frameOrigin != nil {
				frames = frameOrigin(r)
			}
			header.Set("Content-Security-Policy", fmt.Sprintf(pagePolicy, frames))
		}
		header.Add("Vary", "Accept-Encoding")
		body, tag := file.plain, file.tag
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			body, tag = file.gzipped, tag+"-gzip"
			header.Set("Content-Encoding", "gzip")
		}
		header.Set("ETag", `"`+tag+`"`)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	})
}

// prepare cannot fail: the file is embedded, and a buffer takes every write.
func prepare(name string) asset {
	plain, _ := dist.ReadFile(name)
	var gzipped bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression)
	_, _ = compressor.Write(plain)
	_ = compressor.Close()
	sum := sha256.Sum256(plain)
	return asset{plain: plain, gzipped: gzipped.Bytes(), tag: fmt.Sprintf("%x", sum[:12])}
}
