package workspace

import "sync"

// writeLocks belongs to the process, since many Workspace values can stand for
// one folder.
var writeLocks fileLocks

// fileLocks has a mutex for each file that is being written, and for no other.
type fileLocks struct {
	mu    sync.Mutex
	files map[string]*fileLock
}

type fileLock struct {
	sync.Mutex
	users int // holder and waiters; guarded by fileLocks.mu
}

func (l *fileLocks) lock(name string) (unlock func()) {
	l.mu.Lock()
	if l.files == nil {
		l.files = map[string]*fileLock{}
	}
	file := l.files[name]
	if file == nil {
		file = &fileLock{}
		l.files[name] = file
	}
	file.users++
	l.mu.Unlock()

	file.Lock()
	return func() {
		file.Unlock()
		l.mu.Lock()
		defer l.mu.Unlock()
		if file.users--; file.users == 0 {
			delete(l.files, name)
		}
	}
}
