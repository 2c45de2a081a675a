package builtin

import (
	"context"
	"sync"
	"time"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/widgets"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/widget"
)

const (
	liveDelay = 500 * time.Millisecond // a quicker command gets no widget

	// The pause between patches grows with their number and size. So the longest
	// command logs fewer than 400 of them, and about 1 MB however much it prints.
	firstPause    = 250 * time.Millisecond
	pausePerPatch = 25 * time.Millisecond
	pausePerByte  = time.Second / shell.FeedBytes

	maxLiveBytes        = 64 << 10 // the widget keeps the newest chunks
	maxLiveCommandBytes = 2000
)

// liveOutput shows a running command in an output widget. A widget that cannot be
// shown, or that the user has closed, makes no difference to the command.
type liveOutput struct {
	ctx     context.Context
	editor  widget.Editor
	feed    *shell.Feed
	stop    chan struct{}
	stopped sync.WaitGroup

	id    string // empty while there is no widget
	sizes []int  // of the widget's chunks
	size  int
	pause time.Duration
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// showLive follows feed until end is called.
func showLive(ctx context.Context, command string, feed *shell.Feed) *liveOutput {
	l := &liveOutput{
		ctx: context.WithoutCancel(ctx), editor: executor.CallFrom(ctx).Widgets,
		feed: feed, stop: make(chan struct{}), pause: firstPause,
	}
	l.stopped.Go(func() { l.follow(command) })
	return l
}

func (l *liveOutput) follow(command string) {
	if !l.wait(liveDelay) {
		return
	}
	if head, cut := widgets.Head(command, maxLiveCommandBytes); cut {
		command = head + "…"
	}
	config := automatic(widgets.Output, widgets.OutputProps{Command: command, Chunks: []string{}, Status: widgets.Running})
	if l.editor.Show(l.ctx, config) != nil {
		return
	}
	l.id = config.ID
	for l.send(l.appending(l.feed.Take())) && l.wait(l.pause) {
		continue
	}
}

func (l *liveOutput) wait(pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-l.stop:
		return false
	}
}

// appending returns the operations that add a chunk, and drop old ones to make room.
func (l *liveOutput) appending(chunk string, skipped bool) (patch []operation) {
	if chunk == "" {
		return nil
	}
	if skipped {
		chunk = "\n[…]\n" + chunk
	}
	for l.size += len(chunk); l.size > maxLiveBytes && len(l.sizes) > 0; l.sizes = l.sizes[1:] {
		patch, l.size = append(patch, operation{Op: "remove", Path: "/chunks/0"}), l.size-l.sizes[0]
	}
	if skipped || len(patch) > 0 {
		patch = append(patch, operation{"add", "/truncated", true})
	}
	l.sizes = append(l.sizes, len(chunk))
	return append(patch, operation{"add", "/chunks/-", chunk})
}

func (l *liveOutput) send(patch []operation) (ok bool) {
	if len(patch) == 0 {
		return true
	}
	encoded := toJSON(patch)
	l.pause += pausePerPatch + time.Duration(len(encoded))*pausePerByte
	return l.editor.Patch(l.ctx, l.id, encoded) == nil
}

// end gives the widget the last output and the status. A command that did not
// exit by itself has no exit code.
func (l *liveOutput) end(exited bool, exitCode int) {
	close(l.stop)
	l.stopped.Wait()
	if l.id == "" {
		return
	}
	status := widgets.Failed
	if exited && exitCode == 0 {
		status = widgets.Done
	}
	patch := append(l.appending(l.feed.Drain()), operation{"replace", "/status", status})
	if exited {
		patch = append(patch, operation{"add", "/exitCode", exitCode})
	}
	l.send(patch)
}
