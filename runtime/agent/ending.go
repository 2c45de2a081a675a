package agent

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
)

var (
	errCancelled      = arenaerr.Cancelled.Errorf("operation cancelled")
	errInterrupted    = arenaerr.Interrupted.Errorf("the turn was interrupted: Arena stopped, or could not write its log, before it ended")
	errOutcomeUnknown = arenaerr.Interrupted.Errorf("the call was interrupted while it ran, so its outcome is unknown: check what it did before repeating it")
	errNeverRan       = arenaerr.Interrupted.Errorf("the call was interrupted before it ran")
)

// Cancel ends the running or waiting turn, or a manual compaction, and reports
// whether there was one. When it returns, the session takes a new message, unless
// a queued prompt has started.
func (s *Session) Cancel(ctx context.Context) (bool, error) { return s.cancel(ctx, "") }

// CancelTurn is Cancel for the turn of one id. It spares any other.
func (s *Session) CancelTurn(ctx context.Context, turn string) (bool, error) {
	if turn == "" {
		return false, nil
	}
	return s.cancel(ctx, turn)
}

// cancel ends one turn, or with no id, whichever is open.
func (s *Session) cancel(ctx context.Context, turn string) (bool, error) {
	now, err := s.Snapshot(ctx)
	if err == nil && now.Turn == nil && now.Compacting && turn == "" {
		return s.AbortCompaction(ctx)
	}
	if err != nil || now.Turn == nil || turn != "" && turn != now.Turn.ID {
		return false, err
	}
	err = s.send(ctx, letter{Cancel: now.Turn.ID}, now.Seq, func(e entry.Entry) (bool, error) {
		_, ended := e.Body.(entry.TurnEnded)
		return ended, nil
	})
	return err == nil, err
}

func (l *live) cancelLocked(turn string) error {
	switch {
	case l.state.turn == nil || l.state.turn.id != turn:
		return nil
	case l.owner.driver != nil:
		l.owner.driver.stop(errCancelled)
		return nil
	}
	return l.endTurnLocked(errCancelled)
}

// recoverLocked ends what an earlier owner left in flight. What waits for a
// person goes on waiting.
func (l *live) recoverLocked() error {
	if err := l.endCompactionLocked(errInterrupted); err != nil {
		return err
	}
	waiting := l.state.asideInTurn()
	if l.state.turn != nil && waiting == nil {
		if err := l.endTurnLocked(errInterrupted); err != nil {
			return err
		}
	}
	// Calls behind the waiting one have not been invoked, and keep their turn.
	return l.endCallsLocked(errInterrupted, func(c *openCall) bool { return c.Resumed && !c.aside })
}

// endTurnLocked gives the open turn its one end, and first closes all that is
// open in it. A nil failure is success.
func (l *live) endTurnLocked(failure *arenaerr.Error) error {
	t := l.state.turn
	if err := l.endCompactionLocked(failure); err != nil {
		return err
	}
	if t.stepStart > 0 {
		delivered, err := l.deliveredLocked(t.stepStart)
		if err != nil {
			return l.owner.fail(err)
		}
		if err := l.appendLocked(t.id, entry.StepEnded{Step: t.step, Message: delivered, Partial: true}); err != nil {
			return err
		}
	}
	if err := l.endCallsLocked(failure, func(c *openCall) bool { return c.turn == t.id }); err != nil {
		return err
	}
	var bodies []entry.Body
	for _, lane := range slices.Sorted(slices.Values(t.parts)) {
		bodies = append(bodies, entry.PartEnded{Lane: lane})
	}
	ended := entry.TurnEnded{Outcome: entry.Failed, Error: failure, Usage: t.usage}
	switch {
	case failure == nil:
		ended.Outcome = entry.Succeeded
	case failure == errCancelled:
		ended.Outcome = entry.Cancelled
	case failure.Code == arenaerr.Interrupted:
		ended.Outcome = entry.Interrupted
	}
	return l.appendLocked(t.id, append(bodies, ended)...)
}

// deliveredLocked returns the text and reasoning that an unfinished step has in
// the log. Half-built calls are dropped.
func (l *live) deliveredLocked(stepStart int64) (model.Message, error) {
	if err := l.writer.Sync(); err != nil {
		return model.Message{}, err
	}
	lanes := map[entry.Lane]*strings.Builder{entry.Text: {}, entry.Reasoning: {}}
	for e, err := range l.host.log.Read(context.WithoutCancel(l.host.ctx), l.id, store.Span{After: stepStart}) {
		if err != nil {
			return model.Message{}, err
		}
		switch body := e.Body.(type) {
		case entry.Delta:
			if lane := lanes[body.Lane]; lane != nil {
				lane.WriteString(body.Text)
			}
		case entry.StepReset:
			lanes[entry.Text].Reset()
			lanes[entry.Reasoning].Reset()
		}
	}
	return model.Message{Role: model.Assistant, Content: lanes[entry.Text].String(), Reasoning: lanes[entry.Reasoning].String()}, nil
}

// endCallsLocked gives a result to calls that the pipeline will not finish.
func (l *live) endCallsLocked(why *arenaerr.Error, chosen func(*openCall) bool) error {
	for _, c := range slices.Clone(l.state.calls) {
		if !chosen(c) {
			continue
		}
		finished := runtime.ToolFinished{Decision: c.decision, AnsweredBy: c.answeredBy}
		cut := true
		switch {
		case why == errCancelled && c.aside && c.request != nil && c.request.Approval == nil && c.request.ClientParams == nil:
			skipped, _ := json.Marshal(executor.Skipped())
			finished.Result, cut = executor.Normalize(json.RawMessage(skipped), nil), false
		case c.started && c.supplied != nil: // the client has executed it, whatever becomes of the turn
			finished.Result, cut = executor.Normalize(outputOf(c.supplied)), false
		case c.started && !c.aside:
			finished.Result = executor.Normalize(nil, errOutcomeUnknown)
		case errors.Is(why, arenaerr.Cancelled), errors.Is(why, arenaerr.Denied):
			finished.Result = executor.Normalize(nil, why)
		default:
			finished.Result = executor.Normalize(nil, errNeverRan)
		}
		if err := l.endCallLocked(c, finished, nil, cut); err != nil {
			return err
		}
	}
	return nil
}
