package coding

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
)

// answeredBy is who the audit trail says answered through a callback.
const answeredBy = "host"

// desk puts the session's requests to the host's callbacks. Only the feed's goroutine uses it.
type desk struct {
	session *Session
	open    map[string]context.CancelFunc // by call, which has one request at a time
	work    sync.WaitGroup
}

func (d *desk) take(e entry.Entry) {
	switch body := e.Body.(type) {
	case entry.InputRequested:
		d.attend(agent.Request{Session: d.session.ID(), Time: e.Time, InputRequested: body})
	case entry.InputAnswered:
		if d.settled(body.CallID); body.By != answeredBy { // perhaps by a process that resumes nothing
			d.work.Go(func() { _ = d.session.Recover(d.session.life) }) // the next command tries again
		}
	case entry.InputWithdrawn:
		d.settled(body.CallID)
	case entry.CallEnded:
		d.settled(body.CallID)
	}
}

func (d *desk) settled(callID string) {
	if cancel := d.open[callID]; cancel != nil {
		cancel()
		delete(d.open, callID)
	}
}

func (d *desk) attend(request agent.Request) {
	if request.ClientParams != nil { // for Supply
		return
	}
	ctx, cancel := context.WithCancel(d.session.life)
	d.open[request.CallID] = cancel
	d.work.Go(func() {
		err := d.session.respond(ctx, request)
		if err != nil && ctx.Err() == nil && !errors.Is(err, arenaerr.Conflict) && !errors.Is(err, arenaerr.NotFound) {
			slog.Warn("answering a request failed", "session", request.Session, "error", err)
		}
	})
}

// respond always settles a request, so that a faulty callback leaves no turn waiting.
func (s *Session) respond(ctx context.Context, request agent.Request) error {
	verdict, answers, err := s.consult(ctx, request)
	switch {
	case ctx.Err() != nil:
		return nil
	case verdict == AllowAlways:
		if _, err = s.ApproveAlways(ctx, request.RequestID, answeredBy); err == nil {
			return nil
		}
		return errors.Join(err, s.Approve(ctx, request.RequestID, true, answeredBy))
	case request.Approval != nil:
		return errors.Join(err, s.Approve(ctx, request.RequestID, verdict == Allow, answeredBy))
	case len(answers) > 0:
		if err = s.Answer(ctx, request.RequestID, answers, answeredBy); err == nil {
			return nil
		}
	}
	return errors.Join(err, s.Skip(ctx, request.RequestID, answeredBy))
}

func (s *Session) consult(ctx context.Context, request agent.Request) (verdict Verdict, answers []executor.Answer, err error) {
	defer recoverAs(&err, "a callback")
	if request.Approval != nil && s.options.Approve != nil {
		verdict = s.options.Approve(ctx, request)
	} else if request.Approval == nil && s.options.AskUser != nil {
		if given, declined := s.options.AskUser(ctx, request); declined == nil {
			answers = given
		}
	}
	return verdict, answers, nil
}
