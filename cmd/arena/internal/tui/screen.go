package tui

import (
	"cmp"
	"context"
	"os"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
)

const (
	spinInterval = 100 * time.Millisecond
	// maxNotices wait to be shown. A flood of logs beyond that is dropped.
	maxNotices = 256
)

// screen is the Bubble Tea model. It draws a chat, and turns keys into its commands.
type screen struct {
	*chat
	ctx      context.Context
	program  *tea.Program
	workers  sync.WaitGroup
	followed *transcript // of the session that is followed
	unfollow context.CancelFunc
	failure  error

	editor   editor
	height   int
	colours  colorprofile.Profile
	outbox   []string // final lines, on their way to the scrollback
	printing bool
	spinning bool
	frame    int
	choice   int       // in the menu of commands
	asked    *dialog   // the one that drafting is about
	drafting bool      // the text was begun before the question came, so it is no answer
	warned   time.Time // when Ctrl-C was pressed with nothing to cancel
}

// The messages of a screen, beside Bubble Tea's own.
type (
	logged struct {
		log     *transcript
		entries []entry.Entry
		err     error
	}
	jobDone struct {
		finish func()
		err    error
	}
	noticed string
	printed struct{}
	spun    struct{}
	stopped struct{}
)

func runScreen(outer context.Context, c *chat) error {
	// A signal asks the screen to leave, and so its last lines are still written.
	ctx, cancel := context.WithCancel(context.WithoutCancel(outer))
	s := &screen{chat: c, ctx: ctx, editor: newEditor(), unfollow: func() {}, colours: colorprofile.Detect(os.Stdout, os.Environ())}
	width, height, _ := term.GetSize(os.Stdout.Fd())
	s.resize(width, height)
	s.program = tea.NewProgram(s, tea.WithoutSignalHandler(), tea.WithWindowSize(s.log.width, s.height))
	defer s.workers.Wait()
	defer cancel()

	notices := make(chan noticed, maxNotices)
	defer terminal.Divert(func(text string) {
		select {
		case notices <- noticed(text):
		default:
		}
	})()
	s.workers.Go(func() {
		for signalled := outer.Done(); ; {
			select {
			case notice := <-notices:
				s.program.Send(notice)
			case <-signalled:
				signalled = nil
				s.program.Send(stopped{})
			case <-ctx.Done():
				return
			}
		}
	})
	_, err := s.program.Run()
	return cmp.Or(s.failure, err)
}

// resize takes a terminal that reports no size for one of 80 by 24.
func (s *screen) resize(width, height int) {
	s.log.width, s.height = cmp.Or(width, 80), cmp.Or(height, 24)
	s.editor.SetWidth(s.log.width)
}

func (s *screen) Init() tea.Cmd { return s.advance() }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		cmd = s.press(msg)
	case tea.PasteMsg:
		s.editor.paste(msg.Content)
	case tea.WindowSizeMsg:
		s.resize(msg.Width, msg.Height)
	case logged:
		if msg.log == s.log && msg.err != nil {
			s.failure, s.leaving = msg.err, true
		} else if msg.log == s.log {
			s.receive(s.ctx, msg.entries)
		}
	case jobDone:
		s.finish(msg.finish, msg.err)
	case noticed:
		s.log.note("%s", strings.TrimPrefix(string(msg), "arena: "))
	case printed:
		s.printing = false
	case spun:
		s.spinning, s.frame = false, s.frame+1
	case stopped:
		s.leaving = true
	}
	return s, tea.Batch(cmd, s.advance())
}

// advance starts whatever the last message has made due.
func (s *screen) advance() tea.Cmd {
	if s.followed != s.log {
		s.follow(s.session, s.log, s.log.seq)
	}
	if job := s.job; job != nil {
		s.job = nil
		s.workers.Go(func() {
			finish, err := job(s.ctx)
			s.program.Send(jobDone{finish, err})
		})
	}
	if len(s.returned) > 0 {
		if !s.editor.empty() {
			s.editor.InsertString("\n")
		}
		s.editor.paste(strings.Join(s.returned, "\n"))
		s.returned = nil
	}
	if s.asked != s.dialog || s.editor.empty() {
		s.asked, s.drafting = s.dialog, !s.editor.empty()
	}
	if s.leaving {
		s.log.closeRun()
	}
	return tea.Batch(s.print(), s.spin())
}

func (s *screen) follow(session *agent.Session, log *transcript, after int64) {
	s.unfollow()
	ctx, stop := context.WithCancel(s.ctx)
	s.followed, s.unfollow = log, stop
	s.workers.Go(func() {
		for entries, err := range session.Follow(ctx, after) {
			s.program.Send(logged{log, entries, err})
		}
	})
}

// batchRows is how many lines are printed at once. They and the view must fit on
// the screen together, or Bubble Tea loses its place.
func (s *screen) batchRows() int { return max(1, s.height/4) }

// print sends the next lines to the scrollback. One batch is under way at a time,
// which keeps them in order.
func (s *screen) print() tea.Cmd {
	s.outbox = append(s.outbox, s.log.take()...)
	switch {
	case s.printing:
		return nil
	case len(s.outbox) == 0 && s.leaving:
		return tea.Quit
	case len(s.outbox) == 0:
		return nil
	}
	count := min(len(s.outbox), s.batchRows())
	var batch strings.Builder
	toned := colorprofile.Writer{Forward: &batch, Profile: s.colours}
	_, _ = toned.WriteString(strings.Join(s.outbox[:count], "\n")) // a builder does not fail
	s.outbox, s.printing = s.outbox[count:], true
	return tea.Sequence(tea.Println(cmp.Or(batch.String(), " ")), func() tea.Msg { return printed{} })
}

func (s *screen) spin() tea.Cmd {
	if s.spinning || !s.log.busy() || s.dialog != nil {
		return nil
	}
	s.spinning = true
	return tea.Tick(spinInterval, func(time.Time) tea.Msg { return spun{} })
}
