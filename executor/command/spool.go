package command

import (
	"fmt"
	"os"
	"sync"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

// tailBytes are kept of what comes after a spool is full: the end says how it went.
const tailBytes = 32 << 10

// spool holds UTF-8 text in a file, which only grows, so an offset stays good.
type spool struct {
	file  *os.File
	limit int64
	named bool // the system would not remove an open file

	mu      sync.Mutex
	size    int64 // of the file
	spilled int64 // bytes that did not go into it
	tail    []byte
	ending  string // follows the file, once nothing more can come
	grown   chan struct{}
}

func newSpool(dir string, limit int64) (*spool, error) {
	file, err := os.CreateTemp(dir, "arena-output-")
	if err != nil {
		return nil, arenaerr.Storage.Errorf("there is nowhere to keep the output: %w", err)
	}
	// Without a name, nobody else can open it, and a crash leaves nothing behind.
	return &spool{file: file, limit: limit, named: os.Remove(file.Name()) != nil, grown: make(chan struct{})}, nil
}

// WriteString takes whole characters. A full disk counts as reaching the limit.
func (s *spool) WriteString(text string) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fits := 0
	if s.spilled == 0 {
		fits = int(min(int64(len(text)), s.limit-s.size))
		for fits > 0 && fits < len(text) && !utf8.RuneStart(text[fits]) {
			fits--
		}
		if _, err := s.file.WriteAt([]byte(text[:fits]), s.size); err != nil {
			fits = 0
		}
	}
	if fits > 0 {
		s.size += int64(fits)
		close(s.grown)
		s.grown = make(chan struct{})
	}
	s.spilled += int64(len(text) - fits)
	if s.tail = append(s.tail, text[fits:]...); len(s.tail) > 2*tailBytes {
		s.tail = append(s.tail[:0], s.tail[len(s.tail)-tailBytes:]...)
	}
	return len(text), nil
}

// finish adds the end of what did not fit.
func (s *spool) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	tail := s.tail[max(0, len(s.tail)-tailBytes):]
	for len(tail) > 0 && !utf8.RuneStart(tail[0]) {
		tail = tail[1:]
	}
	if s.spilled -= int64(len(tail)); s.spilled > 0 {
		s.ending = fmt.Sprintf("\n[... %d bytes were not kept: send output this long to a file ...]\n", s.spilled)
	}
	s.ending, s.tail = s.ending+string(tail), nil
}

func (s *spool) extent() (size int64, truncated bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size + int64(len(s.ending)), s.spilled > 0
}

// growth returns a channel that is closed at the next write.
func (s *spool) growth() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.grown
}

// bytes returns a range within the extent.
func (s *spool) bytes(from, to int64) ([]byte, error) {
	s.mu.Lock()
	size, ending := s.size, s.ending
	s.mu.Unlock()
	data := make([]byte, min(to, size)-min(from, size))
	if _, err := s.file.ReadAt(data, from); err != nil {
		return nil, arenaerr.Storage.Errorf("cannot read the output: %w", err)
	}
	return append(data, ending[max(0, from-size):max(0, to-size)]...), nil
}

func (s *spool) discard() {
	_ = s.file.Close()
	if s.named {
		_ = os.Remove(s.file.Name())
	}
}
