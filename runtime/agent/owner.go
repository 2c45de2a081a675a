package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/store"
)

const (
	claimPatience = 3 * time.Second // for another process to finish a short command
	claimInterval = 20 * time.Millisecond
)

var errOwnedElsewhere = arenaerr.Busy.Errorf("another process is working on this session")

// owner is what a session has only while this process holds its lease. That is
// for as long as a command, a turn or a call holds it. The live's lock guards it.
type owner struct {
	session *Session
	holds   int
	failure error // why the log can take no more

	ctx  context.Context // of its turns and calls
	stop context.CancelCauseFunc

	status store.Status // as the catalog has it; empty is not known
	title  string       // to offer with the next commit

	tools           *runtime.Runtime
	workspace       *workspace.Workspace
	attached        attachment
	driver          *driver                       // nil unless a goroutine drives the turn
	announced       map[string]bool               // the ids of the calls in the reply that is arriving
	running         map[string]bool               // calls outside the turn that a goroutine runs
	serving         map[string]context.CancelFunc // commands of other processes that are under way, by id
	abortCompaction context.CancelCauseFunc       // nil unless one is running
	parked          map[string]chan struct{}      // by call; closed at the answer
}

// own calls act as the session's owner, under its lock, and returns once what
// act did or saw is committed.
func (s *Session) own(ctx context.Context, act func(*live) error) error {
	if err := s.host.enter(); err != nil {
		return err
	}
	defer s.host.work.Done()
	l := s.host.cache.get(s.host, s.ID())
	defer s.host.cache.put(l)
	l.mu.Lock()
	if l.owner == nil {
		if err := l.claimLocked(ctx, s); err != nil {
			l.mu.Unlock()
			return err
		}
	}
	l.owner.holds++
	err := l.prepareLocked(ctx)
	if err == nil {
		err = act(l)
	}
	return cmp.Or(l.leaveAndUnlock(), err)
}

// ownSoon is own, with some patience for an owner in another process.
func (s *Session) ownSoon(ctx context.Context, act func(*live) error) error {
	return patiently(ctx, func() error { return s.own(ctx, act) })
}

// patiently tries again for a while, as long as another process is the owner.
func patiently(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(claimPatience); ; {
		if err := try(); !errors.Is(err, errOwnedElsewhere) || time.Now().After(deadline) {
			return err
		}
		if !wait.For(ctx, claimInterval) {
			return arenaerr.From(ctx.Err(), arenaerr.Cancelled)
		}
	}
}

func (l *live) claimLocked(ctx context.Context, s *Session) (err error) {
	l.dropStaleLocked(s)
	writer, err := l.host.log.Claim(ctx, l.id)
	if errors.Is(err, arenaerr.Busy) {
		return errOwnedElsewhere
	} else if err != nil {
		return err
	}
	if l.state == nil || l.state.seq != writer.Lease().Head {
		// The lease may be all that marks an open turn, so it is kept until the log
		// has been read, unless it never can be.
		if err := l.refreshLocked(context.WithoutCancel(ctx), s); err != nil {
			if errors.Is(err, arenaerr.Corrupt) {
				writer.Release()
			}
			if writer.Sync() != nil || !errors.Is(err, arenaerr.Corrupt) {
				l.host.upkeep.mend(l.id)
			}
			return err
		}
	}
	l.writer, l.owner = writer, &owner{session: s, serving: map[string]context.CancelFunc{}}
	l.owner.ctx, l.owner.stop = context.WithCancelCause(l.host.ctx)
	return nil
}

// fail stops all that the owner runs, since none of it could be recorded.
func (o *owner) fail(err error) error {
	if o.failure == nil {
		o.failure = arenaerr.From(err, arenaerr.Storage)
		o.stop(o.failure)
	}
	return o.failure
}

// prepareLocked puts the session in order before anything else is done to it.
func (l *live) prepareLocked(ctx context.Context) error {
	o := l.owner
	if o.failure != nil {
		return o.failure
	}
	if o.holds == 1 { // a new owner
		if o.session.awaitsNPMHistory(l.state) {
			return l.importNPMLocked(ctx, o.session)
		}
		found := l.state.seq
		if err := l.recoverLocked(); err != nil {
			return err
		}
		if l.state.seq > found {
			l.writer.AfterCommit(func() { l.host.observeSession(l.id, observe.Takeover, slog.LevelWarn) })
		}
		if l.state.status() != store.Idle {
			if err := l.readInboxLocked(ctx); err != nil {
				return err
			}
		}
	}
	return l.expireLocked()
}

// leaveAndUnlock resumes what has been answered, and gives up one hold. With the
// last goes the lease. It returns once everything so far is committed.
func (l *live) leaveAndUnlock() error {
	o, writer := l.owner, l.writer
	if o == nil { // the session was deleted
		l.mu.Unlock()
		return nil
	}
	l.resumeLocked()
	l.advanceLocked()
	if o.holds == 1 && o.failure == nil {
		_ = l.recoverLocked() // a tool that was given up on may have left calls open
		l.describeLocked()
	}
	leftOver := o.holds == 1 && l.state.nextTurn() != nil
	failure := o.failure
	if o.holds--; o.holds == 0 {
		if failure == nil { // else the lease stays, and marks the session for whoever finds us dead
			writer.Release()
		}
		o.stop(nil)
		l.owner = nil
	}
	l.mu.Unlock()
	if failure = cmp.Or(writer.Sync(), failure); failure != nil {
		o.stop(failure)
		l.host.observeSession(l.id, observe.Fault, slog.LevelError)
		l.host.logger.Error("a session's log could not be written", "session", l.id, "error", failure)
		l.host.upkeep.mend(l.id)
	} else if leftOver {
		l.host.upkeep.visit(l.id, time.Time{})
	}
	return failure
}

// spawnLocked holds the ownership while work runs on a goroutine of its own. The
// function that work returns is called under the lock.
func (l *live) spawnLocked(work func() (finishLocked func())) {
	l.owner.holds++
	l.host.cache.get(l.host, l.id)
	l.host.work.Go(func() { // the caller is itself work, so Close is still waiting
		defer l.host.cache.put(l)
		finishLocked := work()
		l.mu.Lock()
		finishLocked()
		_ = l.leaveAndUnlock() // it is logged, and followers are told
	})
}

// equipLocked readies the pipeline for the turns and calls of a handle.
func (l *live) equipLocked(s *Session) (err error) {
	o := l.owner
	if o.tools != nil {
		if !reflect.DeepEqual(o.session.Setup(), s.Setup()) {
			return arenaerr.Busy.Errorf("the session is at work under another setup")
		}
		return nil
	}
	if s.hasWorkspace() {
		if o.workspace, err = s.Workspace(); err != nil {
			return err
		}
	}
	o.session, o.running, o.parked = s, map[string]bool{}, map[string]chan struct{}{}
	own := runtime.ForkOptions{
		Scope:   s.scope(),
		Journal: journal{l, o},
		Widgets: l.state.widgets.Clone(), WidgetRuntime: l.host.options.Runtime.WidgetRuntime,
	}
	if !s.settings.Setup.Unattended {
		own.Approver, own.Asker = journal{l, o}.approve, journal{l, o}.ask
	}
	o.tools = l.host.base.Fork(own)
	_ = o.tools.Tools().Add(l.host.finder) // a Mux conflicts with nothing
	o.withholdTools()
	return nil
}

func (o *owner) withholdTools() {
	for _, name := range o.session.settings.Setup.WithoutTools {
		o.tools.Tools().Remove(name)
	}
}

func (s *Session) scope() runtime.Scope {
	return runtime.Scope{Session: s.ID(), User: s.info.User, Profile: s.settings.Setup.Profile, Mode: s.Setup().Mode}
}
