// Package toolbox gives a host the script tools and MCP servers that the user's
// and the workspace's files describe.
package toolbox

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/widget"
)

const followInterval = time.Second

// Options configure a [Toolbox]. All are required.
type Options struct {
	Places
	Getenv  func(string) string // for the placeholders in mcp.json
	Pins    *trust.Pins
	Pool    *script.Pool
	Tools   *executor.Mux
	Widgets *widget.Catalog
	Logger  *slog.Logger         // takes what goes wrong with a running server
	Notify  func(problem string) // takes what is wrong with a file, once
	Version string
}

// Toolbox owns the watched folders and the connected servers.
type Toolbox struct {
	options   Options
	stop      context.CancelFunc
	open      context.Context
	following sync.WaitGroup

	mu           sync.Mutex
	folders      map[string]*script.Folder // by path
	connections  map[string]connection     // by the file that lists the servers
	fileProblems []string
	told         []string
}

// Open loads the scripts and starts connecting to the servers. Where there are
// neither, it has only looked for their files.
func Open(ctx context.Context, options Options) (*Toolbox, error) {
	b := &Toolbox{options: options, folders: map[string]*script.Folder{}, connections: map[string]connection{}}
	// Servers outlive a signal, so that running turns are ended before their tools are.
	b.open, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := b.refresh(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Follow takes up files that appear, change or are trusted, until Close.
func (b *Toolbox) Follow() {
	b.following.Go(func() {
		for {
			select {
			case <-b.open.Done():
				return
			case <-time.After(followInterval):
			}
			if err := b.refresh(b.open); err != nil && b.open.Err() == nil {
				b.options.Logger.Warn("looking for new tools", "error", err)
			}
		}
	})
}

func (b *Toolbox) refresh(ctx context.Context) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	err := errors.Join(b.refreshScriptsLocked(ctx), b.refreshServersLocked(ctx))
	problems := slices.Concat(b.scriptProblemsLocked(), b.fileProblems)
	for _, problem := range problems {
		if !slices.Contains(b.told, problem) {
			b.options.Notify(problem)
		}
	}
	b.told = problems
	return err
}

// Problems returns all that is wrong now, with files and with servers.
func (b *Toolbox) Problems() []string {
	b.mu.Lock()
	problems := slices.Concat(b.scriptProblemsLocked(), b.fileProblems)
	b.mu.Unlock()
	for _, server := range b.Servers() {
		for _, diagnostic := range server.Diagnostics {
			problems = append(problems, diagnostic.String())
		}
	}
	return problems
}

// Close returns once every server's process has gone.
func (b *Toolbox) Close() (err error) {
	b.stop()
	b.following.Wait()
	for folder := range maps.Values(b.folders) {
		err = errors.Join(err, folder.Close())
	}
	for c := range maps.Values(b.connections) {
		c.client.Close()
	}
	return err
}
