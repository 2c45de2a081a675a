package command

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

const (
	defaultPageBytes = 16 << 10
	maxPageBytes     = 256 << 10
)

// Range chooses a page of output.
type Range struct {
	Offset int64         // in UTF-8 bytes: zero, or an earlier page's NextOffset
	Limit  int           // bytes; zero is 16 KiB, and more than 256 KiB counts as that
	Wait   time.Duration // how long to wait for output or the end, if there is nothing at Offset yet
}

// Page is a part of a command's output, in whole characters. Joined, the pages are
// the output. It is all read when Status is not Running and HasMore is false.
type Page struct {
	ID         string `json:"command_id"`
	Status     Status `json:"status"`
	ExitCode   *int   `json:"exit_code,omitempty"`
	Output     string `json:"output"`
	NextOffset int64  `json:"next_offset"`
	TotalBytes int64  `json:"total_bytes"`
	HasMore    bool   `json:"has_more"`
	Truncated  bool   `json:"truncated,omitempty"`
	Hint       string `json:"hint,omitempty"`
}

// Read returns a page of output. The end of ctx only cuts the wait short.
func (m *Manager) Read(ctx context.Context, owner, id string, r Range) (Page, error) {
	e, err := m.find(owner, id)
	if err != nil {
		return Page{}, err
	}
	return e.read(ctx, r)
}

func (e *entry) read(ctx context.Context, r Range) (Page, error) {
	grown := e.output.growth()
	if r.Wait > 0 && r.Offset == e.snapshot().TotalBytes {
		e.await(ctx, grown, r.Wait)
	}
	info := e.snapshot()
	if r.Offset < 0 || r.Offset > info.TotalBytes {
		return Page{}, arenaerr.Validation.Errorf("offset %d is outside the output, which has %d bytes: pass 0, or the next_offset of the page before", r.Offset, info.TotalBytes)
	}
	limit := min(max(cmp.Or(r.Limit, defaultPageBytes), utf8.UTFMax), maxPageBytes)
	data, err := e.output.bytes(r.Offset, min(r.Offset+int64(limit)+1, info.TotalBytes)) // one more shows whether a character is cut
	if errors.Is(err, os.ErrClosed) {
		return Page{}, notFound(info.ID)
	} else if err != nil {
		return Page{}, err
	}
	if len(data) > 0 && !utf8.RuneStart(data[0]) {
		return Page{}, arenaerr.Validation.Errorf("offset %d is inside a character: offsets count UTF-8 bytes, so pass 0, or the next_offset of the page before", r.Offset)
	}
	end := min(limit, len(data))
	for end < len(data) && !utf8.RuneStart(data[end]) {
		end--
	}
	next := r.Offset + int64(end)
	return Page{
		ID: info.ID, Status: info.Status, ExitCode: info.ExitCode, Output: string(data[:end]),
		NextOffset: next, TotalBytes: info.TotalBytes, HasMore: next < info.TotalBytes, Truncated: info.Truncated,
	}, nil
}

// await waits for the command's end or for event, which may be nil, and reports
// whether it was the event.
func (e *entry) await(ctx context.Context, event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-e.ended:
	case <-ctx.Done():
	case <-time.After(limit):
	}
	return false
}
