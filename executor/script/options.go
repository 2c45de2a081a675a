package script

import (
	"cmp"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script/internal/wire"
)

// maxValueBytes keeps a value within one message, however it is escaped.
const maxValueBytes = wire.MaxLineBytes / 8

// Options are the limits of a [Pool]. A field that is zero has its default.
type Options struct {
	// Timeout is the time of one script, its timers included; 30 seconds. The time
	// in which it only waits for a tool or an answer does not count.
	Timeout          time.Duration
	MaxMemoryBytes   int // of one script; 256 MiB
	MaxStackDepth    int // functions calling functions; 2,000
	MaxMessageBytes  int // of a result, and of an inner call's arguments or result; 4 MiB, at most 16
	MaxLogBytes      int // the newest console output, which comes with an error; 8 KiB
	MaxCalls         int // calls and questions of one script; 1,000
	MaxParallelCalls int // of those at once, while the rest queue; 16

	// MaxRunning scripts run at once, while the rest queue; 8. One that calls a tool
	// gives up its place, since that tool may be a script or wait for a person.
	MaxRunning int
	// MaxWaiting scripts may have done that; 128. The calls of one more are refused.
	MaxWaiting  int
	IdleTimeout time.Duration // after which an unused worker exits; 1 minute

	// Console, if not nil, gets each line that a script logs. It is called
	// concurrently, with the name of the script's file, or "code" for run_script.
	Console func(file, line string)
}

func (o Options) withDefaults() (Options, error) {
	if min(o.Timeout, o.IdleTimeout) < 0 || min(o.MaxMemoryBytes, o.MaxStackDepth, o.MaxMessageBytes,
		o.MaxLogBytes, o.MaxCalls, o.MaxParallelCalls, o.MaxRunning, o.MaxWaiting) < 0 {
		return o, arenaerr.Configuration.Errorf("a limit on scripts must not be negative: use zero for its default")
	}
	if max(o.MaxMessageBytes, o.MaxLogBytes) > maxValueBytes {
		return o, arenaerr.Configuration.Errorf("MaxMessageBytes and MaxLogBytes must be at most %d MiB", maxValueBytes>>20)
	}
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	o.MaxMemoryBytes = cmp.Or(o.MaxMemoryBytes, 256<<20)
	o.MaxStackDepth = cmp.Or(o.MaxStackDepth, 2000)
	o.MaxMessageBytes = cmp.Or(o.MaxMessageBytes, 4<<20)
	o.MaxLogBytes = cmp.Or(o.MaxLogBytes, 8<<10)
	o.MaxCalls = cmp.Or(o.MaxCalls, 1000)
	o.MaxParallelCalls = min(cmp.Or(o.MaxParallelCalls, 16), o.MaxCalls)
	o.MaxRunning = cmp.Or(o.MaxRunning, 8)
	o.MaxWaiting = cmp.Or(o.MaxWaiting, 128)
	o.IdleTimeout = cmp.Or(o.IdleTimeout, time.Minute)
	return o, nil
}

func (o Options) workerLimits() *wire.Limits {
	return &wire.Limits{
		MemoryBytes: o.MaxMemoryBytes, StackDepth: o.MaxStackDepth, ValueBytes: o.MaxMessageBytes,
		LogBytes: o.MaxLogBytes, Calls: o.MaxCalls, ParallelCalls: o.MaxParallelCalls,
	}
}
