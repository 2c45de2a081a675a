package runtime

import (
	"context"
	"encoding/json"
	"path/filepath"
	"sync"
)

// slots holds one token for each call that is executing.
type slots chan struct{}

// acquire waits for the file that the call writes, if any, and then for a slot.
// A tool that outlives its deadline keeps both until it really returns.
func (c *call) acquire() (release func(), err error) {
	unlock := func() {}
	if file := c.writtenFile(); file != "" {
		if unlock, err = c.locksFor(file).lock(c.ctx, file); err != nil {
			return nil, err
		}
		c.file = file
	}
	pool := c.runtime.slots
	if outer := c.parent; outer != nil && c.nestedInRunning() {
		outer.makeNestedSlots.Do(func() { outer.nestedSlots = make(slots, cap(pool)) })
		pool = outer.nestedSlots
	}
	select {
	case pool <- struct{}{}:
		return func() { <-pool; unlock() }, nil
	case <-c.ctx.Done():
		unlock()
		return nil, c.ctx.Err()
	}
}

func (c *call) writtenFile() string {
	if c.tool.Hints.WritesFile == "" {
		return ""
	}
	var arguments map[string]json.RawMessage
	var path string
	if json.Unmarshal(c.Params, &arguments) != nil || json.Unmarshal(arguments[c.tool.Hints.WritesFile], &path) != nil {
		return "" // the argument is optional, and absent
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return filepath.Clean(path)
}

// nestedInRunning is false for a call made with a context that outlived its tools.
func (c *call) nestedInRunning() bool {
	return c.parent != nil && (!c.parent.returned.Load() || c.parent.nestedInRunning())
}

// locksFor returns where c competes for file: among the calls nested in the one
// that holds it, if c is one of those, and otherwise with all.
func (c *call) locksFor(file string) *fileLocks {
	for outer := c.parent; outer != nil; outer = outer.parent {
		if outer.file == file && !outer.returned.Load() {
			return &outer.nestedFiles
		}
	}
	return &c.runtime.files
}

// fileLocks has an entry for each file that is being written.
type fileLocks struct {
	mu   sync.Mutex
	held map[string]chan struct{} // closed at unlock
}

func (f *fileLocks) lock(ctx context.Context, file string) (unlock func(), err error) {
	for {
		f.mu.Lock()
		freed, taken := f.held[file]
		if !taken {
			break
		}
		f.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	defer f.mu.Unlock()
	if f.held == nil {
		f.held = map[string]chan struct{}{}
	}
	freed := make(chan struct{})
	f.held[file] = freed
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.held, file)
		close(freed)
	}, nil
}
