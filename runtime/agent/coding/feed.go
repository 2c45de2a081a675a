package coding

import (
	"context"
	"slices"
	"sync"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/widget"
)

// feed follows the session's log. One goroutine publishes all events, so that a slow
// listener holds up no turn: what it has not had waits in the store.
type feed struct {
	session  *Session
	bus      *events.Bus
	narrator narrator
	desk     desk
	prompt   string // of the open turn
	wake     chan struct{}
	cancel   context.CancelFunc
	work     sync.WaitGroup

	mu       sync.Mutex
	posted   []events.Event        // that are not from the log; one for each change of a list
	reports  map[string]ToolUpdate // the newest of each call
	told     int64                 // the last entry whose events the listeners have had
	ended    bool
	advanced chan struct{} // closed, and replaced, when told or ended changes
}

func newFeed(s *Session) *feed {
	f := &feed{
		session: s, bus: events.NewBus(nil), desk: desk{session: s, open: map[string]context.CancelFunc{}}, cancel: func() {},
		wake: make(chan struct{}, 1), reports: map[string]ToolUpdate{}, advanced: make(chan struct{}),
	}
	f.narrator = narrator{emit: func(events.Event) {}, running: map[string]bool{}}
	return f
}

func (f *feed) start(ctx context.Context) error {
	s := f.session
	// What a dead process left open is closed first, so that listeners hear no end without its start.
	if err := s.Recover(ctx); err != nil {
		return err
	}
	now, err := s.Snapshot(ctx)
	if err != nil {
		return err
	}
	if err := f.catchUp(ctx, now); err != nil {
		return err
	}
	f.narrator.emit, f.told = f.bus.Publish, now.Seq
	ctx, f.cancel = context.WithCancel(context.WithoutCancel(ctx))
	f.watchLists(ctx)
	for _, request := range now.Pending {
		f.desk.attend(request)
	}
	batches := make(chan []entry.Entry)
	f.work.Go(func() {
		defer close(batches)
		for entries := range s.Follow(ctx, now.Seq) {
			batches <- slices.Clone(entries)
		}
	})
	f.work.Go(func() { f.publish(ctx, batches) })
	return nil
}

// catchUp tells the narrator, with nobody listening, of the widgets and the open turn.
func (f *feed) catchUp(ctx context.Context, now agent.Snapshot) error {
	if now.Turn != nil {
		for e, err := range f.session.Entries(ctx, now.Turn.Start-1, int(now.Seq-now.Turn.Start+1)) {
			if err != nil {
				return err
			}
			f.narrator.tell(e)
		}
	}
	shown, _, err := f.session.Widgets(ctx)
	f.narrator.widgets = widget.Ledger{}
	for _, instance := range shown.Active {
		f.narrator.widgets.Apply(widget.Mounted{WidgetID: instance.ID, Config: instance})
	}
	return err
}

func (f *feed) watchLists(ctx context.Context) {
	s := f.session
	var order sync.Mutex // so that the last event has the last list
	stop := s.kit.Todos().Subscribe(func(scope string) {
		if scope != s.ID() {
			return
		}
		order.Lock()
		defer order.Unlock()
		if items, err := s.Todos(ctx); err == nil {
			f.post(TodosChanged{items})
		}
	})
	s.onClose(func() error { stop(); return nil })
	if commands := s.kit.Commands(); commands != nil {
		stop := commands.Subscribe(func(changed command.Info) {
			if changed.Owner == s.ID() && changed.Kind == command.Task {
				order.Lock()
				defer order.Unlock()
				f.post(TasksChanged{s.Tasks()})
			}
		})
		s.onClose(func() error { stop(); return nil })
	}
}

func (f *feed) publish(ctx context.Context, batches <-chan []entry.Entry) {
	for open, told := true, f.told; open; {
		var entries []entry.Entry
		select {
		case entries, open = <-batches:
		case <-f.wake:
		}
		f.publishPosted()
		for _, e := range entries {
			f.take(ctx, e)
			told = e.Seq
		}
		f.mu.Lock()
		close(f.advanced)
		f.told, f.ended, f.advanced = told, !open, make(chan struct{})
		f.mu.Unlock()
	}
}

func (f *feed) take(ctx context.Context, e entry.Entry) {
	switch body := e.Body.(type) {
	case entry.TurnStarted:
		f.prompt = body.Prompt
	case entry.CallEnded:
		f.publishPosted()
		f.mu.Lock()
		delete(f.reports, body.CallID)
		f.mu.Unlock()
	case entry.TurnEnded:
		var reply string
		for _, m := range f.narrator.messages {
			if m.Role == model.Assistant && m.Content != "" {
				reply = m.Content
			}
		}
		_ = f.session.notePreview(ctx, f.prompt, reply) // a store that fails says so to the next command
	}
	f.narrator.tell(e)
	f.desk.take(e)
	if _, started := e.Body.(entry.CallStarted); started {
		f.publishPosted() // a report may have overtaken the log
	}
}

func (f *feed) publishPosted() {
	f.mu.Lock()
	due := f.posted
	f.posted = nil
	for id, report := range f.reports {
		if f.narrator.running[id] {
			due = append(due, report)
			delete(f.reports, id)
		}
	}
	f.mu.Unlock()
	for _, event := range due {
		f.bus.Publish(event)
	}
}

func (f *feed) post(event events.Event) { f.change(func() { f.posted = append(f.posted, event) }) }

func (f *feed) progress(p runtime.ToolProgress) {
	f.change(func() { f.reports[p.CallID] = ToolUpdate{p.CallID, p.Name, p.Progress} })
}

func (f *feed) change(changeLocked func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	changeLocked()
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// await reports whether the listeners have had an entry's events before ctx or the feed ended.
func (f *feed) await(ctx context.Context, seq int64) bool {
	for {
		f.mu.Lock()
		told, ended, advanced := f.told, f.ended, f.advanced
		f.mu.Unlock()
		if told >= seq || ended {
			return told >= seq
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return false
		}
	}
}

func (f *feed) stop() {
	f.cancel()
	f.work.Wait()
	f.desk.work.Wait()
}
