package bundle

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of one tool, with all that it imports.
const (
	maxFiles       = 500
	maxSourceBytes = 8 << 20
)

// folder is esbuild's only way to files. It is called concurrently.
type folder struct {
	root  *os.Root // refuses a link that leads out
	entry string

	mu    sync.Mutex
	texts map[string]string
	bytes int
}

func (f *folder) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	name := f.entry
	if args.Namespace == namespace {
		name = path.Join(path.Dir(args.Importer), args.Path)
		relative := strings.HasPrefix(args.Path, "./") || strings.HasPrefix(args.Path, "../")
		if !relative || !fs.ValidPath(name) {
			return api.OnResolveResult{}, fmt.Errorf("cannot import %q: only files inside the tools folder can be imported, as in \"./_shared.js\"", args.Path)
		}
	}
	// TypeScript has its files imported as .js.
	for _, candidate := range []string{name, strings.TrimSuffix(name, ".js") + ".ts", name + ".js", path.Join(name, "index.ts"), path.Join(name, "index.js")} {
		info, err := f.root.Stat(candidate)
		if err == nil && info.Mode().IsRegular() {
			return api.OnResolveResult{Path: candidate, Namespace: namespace}, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return api.OnResolveResult{}, fmt.Errorf("cannot read %s inside the tools folder: %w", name, errors.Unwrap(err))
		}
	}
	return api.OnResolveResult{}, fmt.Errorf("the tools folder has no file %s", name)
}

func (f *folder) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	if args.Namespace != namespace {
		return api.OnLoadResult{}, errors.New("an import must name its file in full")
	}
	text, err := f.read(args.Path)
	if err != nil {
		return api.OnLoadResult{}, fmt.Errorf("cannot load %s: %w", args.Path, err)
	}
	loader := api.LoaderText
	switch path.Ext(args.Path) {
	case ".js", ".mjs", ".cjs":
		loader, text = api.LoaderJS, text+ownMap
	case ".ts", ".mts", ".cts":
		loader, text = api.LoaderTS, text+ownMap
	case ".json":
		loader = api.LoaderJSON
	}
	return api.OnLoadResult{Contents: &text, Loader: loader}, nil
}

// read returns a file's text. It reads each file once, so that the listing holds
// exactly what was bundled.
func (f *folder) read(name string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if text, known := f.texts[name]; known {
		return text, nil
	}
	file, err := f.root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	decoded, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSourceBytes+1))
	f.bytes += len(decoded)
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	switch {
	case err != nil:
		return "", err
	case f.bytes > maxSourceBytes || len(f.texts) == maxFiles:
		return "", fmt.Errorf("a tool and its imports may have at most %d files and %d MiB", maxFiles, maxSourceBytes>>20)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return "", errors.New("it is not UTF-8, nor UTF-16 with a byte order mark: save it as UTF-8")
	}
	f.texts[name] = text
	return text, nil
}
