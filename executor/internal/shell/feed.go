package shell

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/arena/arena/executor/workspace"
)

// FeedBytes is about the most that a Feed keeps between two takes.
const FeedBytes = 16 << 10

// Feed is the newest output of a running command, both streams as they arrive. It
// never parts a character or the workspace's path, and is safe for concurrent use.
type Feed struct {
	home mapping

	mu      sync.Mutex
	ready   []byte
	held    [2][]byte // the end of each stream, where what follows decides how it reads
	skipped bool
}

// NewFeed returns a feed for one command in w.
func NewFeed(w *workspace.Workspace) *Feed { return &Feed{home: mappingOf(w)} }

// Take returns what is new, and whether older output had to make room for it.
func (f *Feed) Take() (text string, skipped bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.trimLocked()
	text, skipped = f.home.readable(string(f.ready)), f.skipped
	f.ready, f.skipped = f.ready[:0], false
	return text, skipped
}

// Drain is the last Take, once the command has ended.
func (f *Feed) Drain() (text string, skipped bool) {
	text, skipped = f.Take()
	f.mu.Lock()
	defer f.mu.Unlock()
	return text + f.home.readable(string(f.held[0])) + f.home.readable(string(f.held[1])), skipped
}

// feedStream writes one of the two streams to a feed.
type feedStream struct {
	*Feed
	index int
}

func (s feedStream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := len(s.ready)
	s.ready = append(append(s.ready, s.held[s.index]...), p...)
	end := start + s.home.settled(s.ready[start:])
	s.held[s.index] = append(s.held[s.index][:0], s.ready[end:]...)
	if s.ready = s.ready[:end]; len(s.ready) > 8*FeedBytes {
		s.trimLocked()
	}
	return len(p), nil
}

func (f *Feed) trimLocked() {
	from := len(f.ready) - FeedBytes
	if from <= 0 {
		return
	}
	near := max(0, from-len(f.home.real))
	if at := bytes.Index(f.ready[near:], []byte(f.home.real)); at >= 0 && near+at < from {
		from = near + at
	}
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(f.ready[from]) {
			from++
		}
	}
	f.ready, f.skipped = append(f.ready[:0], f.ready[from:]...), f.skipped || from > 0
}

// settled returns how much of output reads the same whatever follows it.
func (m mapping) settled(output []byte) int {
	for rest := string(output[max(0, len(output)-len(m.real)-utf8.UTFMax):]); rest != ""; rest = rest[1:] {
		after, isHome := strings.CutPrefix(rest, m.real)
		undecided := strings.HasPrefix(m.real, rest) || isHome && !utf8.FullRuneInString(strings.TrimPrefix(after, "."))
		if undecided && m.seen != m.real || !utf8.FullRuneInString(rest) {
			return len(output) - len(rest)
		}
	}
	return len(output)
}
