// Package streamjson runs one turn and reports it as JSON objects, one to a
// line: the output of /query and of arena -p.
package streamjson

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/jsonout"
)

// cancelPatience is how long a cancelled turn gets to end.
const cancelPatience = 10 * time.Second

// Options choose what Run writes.
type Options struct {
	ResultOnly bool // only the last line
}

// Run submits a prompt and writes its turn's lines to w, which it flushes as they
// come if w has a Flush method. The last line is the result, also when the prompt
// is refused. If ctx ends or w fails, the turn is cancelled.
//
// Run returns the turn's error, or the failure to write.
func Run(ctx context.Context, session *agent.Session, prompt agent.Prompt, w io.Writer, options Options) error {
	p := &printer{session: session, w: w, options: options}
	var end int64
	receipt, failure := session.Submit(ctx, prompt)
	if failure == nil {
		end, failure = p.follow(ctx, receipt)
	}
	p.print(func(out *jsonout.Writer) { failure = p.result(context.WithoutCancel(ctx), out, end, failure) })
	if failure = cmp.Or(p.err, failure); failure != nil {
		return arenaerr.From(failure, arenaerr.Internal)
	}
	return nil
}

// follow prints a turn, and returns its last entry and its error.
func (p *printer) follow(ctx context.Context, receipt agent.Receipt) (end int64, failure error) {
	// The end of a cancelled turn is in the log too, so reading outlasts ctx.
	reading, stopReading := context.WithCancelCause(context.WithoutCancel(ctx))
	wanted, giveUp := context.WithCancel(ctx)
	var canceller sync.WaitGroup
	canceller.Go(func() {
		if <-wanted.Done(); reading.Err() != nil {
			return
		}
		if err := cancelTurn(reading, p.session, receipt.Turn); err != nil {
			stopReading(err)
		}
	})
	defer func() {
		stopReading(nil)
		giveUp()
		canceller.Wait()
	}()
	for entries, err := range p.session.Follow(reading, receipt.Start-1) {
		if err != nil {
			return 0, cmp.Or(context.Cause(reading), err)
		}
		for i, e := range entries {
			if ended, ok := e.Body.(entry.TurnEnded); ok {
				if entries, end = entries[:i], e.Seq; ended.Error != nil {
					failure = ended.Error
				}
				break
			}
		}
		if !p.options.ResultOnly {
			p.print(func(out *jsonout.Writer) {
				for _, e := range entries {
					p.entry(reading, out, e)
				}
			})
		}
		if end > 0 {
			break
		} else if p.err != nil {
			giveUp()
		}
	}
	return end, failure
}

// cancelTurn spares a later turn that somebody else has started.
func cancelTurn(ctx context.Context, session *agent.Session, turn string) error {
	ctx, stop := context.WithTimeout(ctx, cancelPatience)
	defer stop()
	now, err := session.Snapshot(ctx)
	if err == nil && now.Turn != nil && now.Turn.ID == turn {
		_, err = session.Cancel(ctx)
	}
	return err
}
