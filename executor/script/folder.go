package script

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script/internal/wire"
	"github.com/arena/arena/widget"
)

const maxToolFiles = 500

// FolderOptions say which folder to load, and where its tools go.
type FolderOptions struct {
	Dir     string          // need not exist yet
	Tools   *executor.Mux   // required
	Widgets *widget.Catalog // nil drops the widget types that scripts declare

	// Trusted is asked at each load, before any of a file's code is evaluated. Name
	// is the file's, and sources are the file and all that it imports, in the order
	// of their names, as UTF-8 with LF. Nil trusts all. It must not use the Folder.
	Trusted func(name string, sources []byte) bool
	// OnChange is called after a reload that changed a tool or a diagnostic, but not
	// for the first load. It may be called concurrently, and must not call Close.
	OnChange func()
}

// Diagnostic tells why a file gave no tool.
type Diagnostic struct {
	File    string        `json:"file"`           // of the tool, within the folder; empty for the folder itself
	Line    int           `json:"line,omitempty"` // in File; zero if unknown, or if the fault is in an import
	Code    arenaerr.Code `json:"code"`           // Denied for a file that is not trusted
	Message string        `json:"message"`        // complete, starting with the file and line of the fault
}

// Folder keeps the tools of a folder up to date. It is safe for concurrent use.
type Folder struct {
	pool        *Pool
	options     FolderOptions
	open        context.Context
	shut        context.CancelFunc
	watching    sync.WaitGroup
	diagnostics atomic.Pointer[[]Diagnostic]

	mu      sync.Mutex // held for a whole reload
	watcher *watcher
	modules map[string]*module // by file, also those that could not be installed
	tools   map[string]*installed
}

// Watch loads the .js and .ts files of a folder as tools, and again whenever one is
// saved, until Close. The context bounds only the first load. A file that cannot be
// loaded is no error, but one of [Folder.Diagnostics].
func Watch(ctx context.Context, pool *Pool, options FolderOptions) (*Folder, error) {
	if pool == nil || options.Dir == "" || options.Tools == nil {
		return nil, arenaerr.Configuration.Errorf("script.Watch needs a pool, a Dir and Tools")
	}
	var err error
	if options.Dir, err = filepath.Abs(options.Dir); err != nil {
		return nil, arenaerr.Configuration.Errorf("the tools folder: %w", err)
	}
	if options.Widgets == nil {
		options.Widgets = new(widget.Catalog)
	}
	f := &Folder{pool: pool, options: options, watcher: newWatcher(options.Dir), tools: map[string]*installed{}}
	f.open, f.shut = context.WithCancel(context.Background())
	f.diagnostics.Store(new([]Diagnostic))
	if _, err := f.reload(ctx); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	// A reload fails only because the folder or the pool is closed.
	f.watching.Go(func() { f.watcher.run(f.open, func() { _ = f.Reload(f.open) }) })
	return f, nil
}

// Diagnostics returns the problems of the last load, by file.
func (f *Folder) Diagnostics() []Diagnostic { return slices.Clone(*f.diagnostics.Load()) }

// Reload loads the folder now, as is needed once a file has been trusted. If ctx
// ends first, or the pool is closed, the tools stay as they were.
func (f *Folder) Reload(ctx context.Context) error {
	changed, err := f.reload(ctx)
	if changed && f.options.OnChange != nil {
		f.options.OnChange()
	}
	return err
}

// Close stops watching, and takes the folder's tools and widget types away.
// Running calls go on.
func (f *Folder) Close() error {
	f.shut()
	f.watching.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	for file := range f.tools {
		f.vacate(file, nil)
	}
	return f.watcher.close()
}

func (f *Folder) reload(ctx context.Context) (changed bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.open, cancel)()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.open.Err() != nil {
		return false, arenaerr.Closed.Errorf("the tools folder is closed")
	}

	var problems []Diagnostic
	report := func(file string, err *arenaerr.Error) { problems = append(problems, diagnose(file, err)) }
	if err := f.watcher.renew(); err != nil { // first, so that no later save is missed
		report("", arenaerr.Configuration.Errorf("%s: saved files may not reload: %w", f.options.Dir, err))
	}
	files, err := toolFiles(f.options.Dir)
	if err != nil {
		report("", arenaerr.From(err, arenaerr.Configuration))
	}
	modules := map[string]*module{}
	for _, file := range files {
		switch m, err := f.load(ctx, file, f.modules[file]); {
		case ctx.Err() != nil:
			return false, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
		case err == nil:
			modules[file] = m
		case err.Code == arenaerr.Closed:
			return false, err
		default:
			report(file, err)
		}
	}

	// All old names go before any new one comes, so that a name can move to another file.
	for file := range f.tools {
		f.vacate(file, modules[file])
	}
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		if err := f.install(file, modules[file]); err != nil {
			report(file, wire.ErrorAt(arenaerr.From(err, arenaerr.Configuration).Code, file, 0, err.Error()))
		}
	}
	slices.SortStableFunc(problems, func(a, b Diagnostic) int { return strings.Compare(a.File, b.File) })
	before := f.diagnostics.Swap(&problems)
	changed = !maps.Equal(modules, f.modules) || !slices.Equal(problems, *before)
	f.modules = modules
	return changed, nil
}

func diagnose(file string, err *arenaerr.Error) Diagnostic {
	d := Diagnostic{File: file, Code: err.Code, Message: err.Message}
	if line, ok := err.Context["line"].(float64); ok && err.Context["file"] == file {
		d.Line = int(line)
	}
	return d
}

// toolFiles returns the files of dir that are meant as tools, by name.
func toolFiles(dir string) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, arenaerr.Configuration.Errorf("cannot read the tools folder: %w", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		isScript := strings.HasSuffix(name, ".js") || strings.HasSuffix(name, ".ts") && !strings.HasSuffix(name, ".d.ts")
		if isScript && !entry.IsDir() && name[0] != '_' && name[0] != '.' {
			files = append(files, name)
		}
	}
	if len(files) > maxToolFiles {
		return files[:maxToolFiles], arenaerr.Limit.Errorf("%s has %d scripts, of which only the first %d are loaded", dir, len(files), maxToolFiles)
	}
	return files, nil
}
