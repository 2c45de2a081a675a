package runtime

import (
	"cmp"
	"log/slog"
	"os"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/widget"
)

const (
	defaultTimeout     = 10 * time.Minute
	defaultMaxParallel = 16
	defaultMaxBytes    = 4 << 20

	// defaultStopGrace lets a tool that heeds its context return what it has.
	defaultStopGrace = 100 * time.Millisecond
	maxNesting       = 8        // tools calling tools
	maxImageBytes    = 50 << 20 // of one result
)

// Options configure a Runtime. Only ToolExecutor is required.
type Options struct {
	ToolExecutor executor.ToolExecutor

	// WidgetRuntime draws widgets. Without one they are still governed, and seen
	// through events and snapshots.
	WidgetRuntime widget.Runtime
	WidgetTypes   []widget.Type
	StrictWidgets bool // refuse a widget whose type is not in WidgetTypes
	WidgetBudget  widget.Budget

	Policy   Policy   // nil allows every call
	Approver Approver // nil denies what the policy would ask about
	Asker    Asker    // nil skips a tool's questions

	Journal events.Journal // nil records nothing

	Timeout        time.Duration // of one execution; zero is 10 minutes, negative is none
	MaxParallel    int           // calls executing at once; zero is 16
	MaxInputBytes  int           // of a call's arguments; zero is 4 MiB
	MaxOutputBytes int           // of a result's data, and of its text; zero is 4 MiB

	// Debug logs every event, and adds the arguments and any panic's stack to the
	// context of errors. Both can hold secrets.
	Debug bool
	// Logger takes what is logged. Nil is slog's default, or with Debug, stderr.
	Logger *slog.Logger
}

func (o Options) withDefaults() (Options, error) {
	if o.ToolExecutor == nil {
		return o, arenaerr.Configuration.Errorf("runtime.Options.ToolExecutor is required")
	}
	if o.MaxParallel < 0 || o.MaxInputBytes < 0 || o.MaxOutputBytes < 0 {
		return o, arenaerr.Configuration.Errorf("MaxParallel, MaxInputBytes and MaxOutputBytes must not be negative")
	}
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	o.MaxParallel = cmp.Or(o.MaxParallel, defaultMaxParallel)
	o.MaxInputBytes = cmp.Or(o.MaxInputBytes, defaultMaxBytes)
	o.MaxOutputBytes = cmp.Or(o.MaxOutputBytes, defaultMaxBytes)
	if o.Logger == nil && o.Debug {
		o.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	o.Logger = cmp.Or(o.Logger, slog.Default())
	return o, nil
}
