package coding

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/entry"
)

var errClosed = arenaerr.Closed.Errorf("the session is closed")

// Session is a live conversation. The session that it embeds has the rest of its
// methods: for the model, tools, name, queue, compaction, history and widgets. It is
// safe for concurrent use.
type Session struct {
	*agent.Session

	options  Options
	kit      *kit.Kit
	agents   *agents
	lockDir  string // empty if nobody else can reach the store
	fallback string
	feed     *feed
	onClosed func()

	life    context.Context // ends when Close begins
	end     context.CancelFunc
	closers []func() error // called last to first
	closing sync.Once
	closed  chan struct{}
	failure error // of closing

	// sending is held for reading while a message is on its way.
	sending sync.RWMutex

	// loading is held while the equipment changes, and guards the loader.
	loading sync.Mutex
	loader

	mu      sync.Mutex
	current loadout
	rollout bool
}

func (s *Session) onClose(closer func() error) { s.closers = append(s.closers, closer) }

// ModelFallback says, if a resumed session's model could not be used, which stands in.
func (s *Session) ModelFallback() string { return s.fallback }

// Events returns the bus with the session's events, for events.Subscribe.
func (s *Session) Events() *events.Bus { return s.feed.bus }

// Subscribe calls listener with each event from now on, in order and one at a time.
// A listener's panic is logged and harms nothing. Prompt, Run, Wait and Close wait
// for the listeners, so a listener calls those on another goroutine.
func (s *Session) Subscribe(listener func(events.Event)) (unsubscribe func()) {
	return s.feed.bus.SubscribeAll(listener)
}

// Prompt is Run for a message of text alone.
func (s *Session) Prompt(ctx context.Context, text string) (string, error) {
	return s.Run(ctx, agent.Prompt{Text: text})
}

// Run sends a message, and returns the model's last words once the turn has ended and
// the listeners have had its events. It is Busy during a turn. If ctx ends, so does
// the turn. A message that starts with an extension's /command runs that in its place.
func (s *Session) Run(ctx context.Context, prompt agent.Prompt) (string, error) {
	receipt, reply, err := s.submit(ctx, prompt)
	if err != nil || receipt.Start == 0 {
		return reply, err
	}
	reply, err = s.Await(ctx, receipt)
	if now, unread := s.Snapshot(ctx); unread == nil {
		s.feed.await(ctx, now.LastTurnEnd)
	}
	return reply, err
}

// Submit is Run without the wait. For a command that starts no turn, the receipt is zero.
func (s *Session) Submit(ctx context.Context, prompt agent.Prompt) (agent.Receipt, error) {
	receipt, _, err := s.submit(ctx, prompt)
	return receipt, err
}

func (s *Session) submit(ctx context.Context, prompt agent.Prompt) (receipt agent.Receipt, reply string, err error) {
	if err := s.whenIdle(ctx, func() error { return s.refreshLocked(ctx, false) }); err != nil && !errors.Is(err, arenaerr.Busy) {
		return receipt, "", err
	}
	if command, arguments, ok := s.commandIn(prompt.Text); ok {
		result, err := command.run(ctx, s, arguments)
		if prompt.Text = result.Prompt; err != nil || prompt.Text == "" {
			return receipt, result.Reply, err
		}
	}
	receipt, err = s.send(ctx, s.Session.Submit, prompt)
	return receipt, "", err
}

func (s *Session) commandIn(text string) (_ Command, arguments string, ok bool) {
	name, slashed := strings.CutPrefix(strings.TrimSpace(text), "/")
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, arguments = name[:end], strings.TrimSpace(name[end:])
	}
	for _, command := range s.Commands() {
		if slashed && strings.EqualFold(command.Name, name) {
			return command, arguments, true
		}
	}
	return Command{}, "", false
}

func (s *Session) send(ctx context.Context, how func(context.Context, agent.Prompt) (agent.Receipt, error), prompt agent.Prompt) (agent.Receipt, error) {
	s.sending.RLock()
	defer s.sending.RUnlock()
	if s.life.Err() != nil {
		return agent.Receipt{}, errClosed
	}
	return how(ctx, prompt)
}

// Steer has a message delivered once the current step's calls have finished. It
// cancels nothing, and with no turn open, starts one.
func (s *Session) Steer(ctx context.Context, prompt agent.Prompt) (agent.Receipt, error) {
	return s.send(ctx, s.Session.Steer, prompt)
}

// FollowUp has a message delivered when the turn would end, which then goes on.
// With no turn open, it starts one.
func (s *Session) FollowUp(ctx context.Context, prompt agent.Prompt) (agent.Receipt, error) {
	return s.send(ctx, s.Session.FollowUp, prompt)
}

// Enqueue has a message become a turn of its own, after those before it.
func (s *Session) Enqueue(ctx context.Context, prompt agent.Prompt) (agent.Receipt, error) {
	return s.send(ctx, s.Session.Enqueue, prompt)
}

// Abort ends the turn, with its model call, its tools and the session's sub-agents,
// and waits for the turn's end. With no turn open it does nothing.
func (s *Session) Abort(ctx context.Context) error {
	if s.life.Err() != nil {
		return errClosed
	}
	_, err := s.Cancel(ctx)
	return err
}

// Wait returns once no turn is open or about to start, and the listeners have had
// every event so far.
func (s *Session) Wait(ctx context.Context) error {
	for {
		now, err := s.Snapshot(ctx)
		if err != nil {
			return err
		}
		busy := now.Turn != nil || now.Compacting || slices.ContainsFunc(now.Queue, func(m agent.QueuedMessage) bool { return !m.Paused })
		if busy {
			now.Seq++
		}
		if !s.feed.await(ctx, now.Seq) {
			return cmp.Or(arenaerr.From(ctx.Err(), arenaerr.Cancelled), errClosed)
		} else if !busy {
			return nil
		}
	}
}

// LastText returns the last words of the model, or "".
func (s *Session) LastText(ctx context.Context) (text string, err error) {
	now, err := s.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	return now.LastText(ctx)
}

// Close aborts the turn, drops the queue, and ends the session's tasks, sub-agents and
// MCP servers. If ctx ends first, that goes on by itself. Close may be called again.
func (s *Session) Close(ctx context.Context) error {
	s.closing.Do(func() {
		s.end()
		go func() {
			s.failure = errors.Join(s.quiesce(context.WithoutCancel(ctx)), s.release())
			if s.onClosed != nil {
				s.onClosed()
			}
			close(s.closed)
		}()
	})
	select {
	case <-s.closed:
		return s.failure
	case <-ctx.Done():
		return arenaerr.From(ctx.Err(), arenaerr.Timeout)
	}
}

// quiesce ends all work, and lets the listeners hear of that.
func (s *Session) quiesce(ctx context.Context) error {
	s.sending.Lock() // messages on their way arrive first
	s.Untend()
	s.sending.Unlock()
	for {
		now, err := s.Snapshot(ctx)
		for _, m := range now.Queue {
			if err == nil {
				_, err = s.Dequeue(ctx, m.ID)
			}
		}
		if err == nil {
			_, err = s.Cancel(ctx)
		}
		s.kit.Release(s.ID())
		if err == nil {
			now, err = s.Snapshot(ctx)
		}
		if errors.Is(err, arenaerr.NotFound) { // it was deleted
			return nil
		} else if err != nil {
			return err
		}
		if now.Turn == nil && len(now.Queue) == 0 { // else a notice slipped in
			s.feed.await(ctx, now.Seq)
			return nil
		}
	}
}

func (s *Session) release() (err error) {
	s.end()
	s.feed.stop()
	s.loading.Lock()
	defer s.loading.Unlock()
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// ActiveTools returns the names of the tools that the model is offered.
func (s *Session) ActiveTools(ctx context.Context) (names []string, err error) {
	tools, err := s.EquippedTools(ctx)
	preferences, unread := s.preferences(ctx)
	for _, tool := range tools {
		if preferences.ActiveTools == nil || slices.Contains(preferences.ActiveTools, tool.Name) {
			names = append(names, tool.Name)
		}
	}
	return names, cmp.Or(err, unread)
}

func (s *Session) preferences(ctx context.Context) (entry.Preferences, error) {
	now, err := s.Snapshot(ctx)
	return now.Preferences, err
}
