package script

import (
	"sync"
	"sync/atomic"
	"time"
)

// interruptGrace is how long a script whose time is up has to say where it was.
// Native code, such as a regular expression, cannot be interrupted.
const interruptGrace = 250 * time.Millisecond

// clock spends a script's time. One goroutine starts and pauses it.
type clock struct {
	left            time.Duration
	interrupt, kill func()

	since   time.Time
	alarms  []*time.Timer
	ringing sync.WaitGroup
	expired atomic.Bool
}

func (c *clock) start() {
	if c.alarms != nil {
		return
	}
	c.since = time.Now()
	c.alarms = []*time.Timer{c.alarm(c.left, c.interrupt), c.alarm(c.left+interruptGrace, c.kill)}
}

func (c *clock) alarm(after time.Duration, ring func()) *time.Timer {
	c.ringing.Add(1)
	return time.AfterFunc(after, func() {
		defer c.ringing.Done()
		c.expired.Store(true)
		ring()
	})
}

func (c *clock) pause() {
	if c.alarms == nil {
		return
	}
	for _, alarm := range c.alarms {
		if alarm.Stop() {
			c.ringing.Done()
		}
	}
	c.left, c.alarms = c.left-time.Since(c.since), nil
}

// stop pauses for good, and reports whether the time ran out.
func (c *clock) stop() bool {
	c.pause()
	c.ringing.Wait()
	return c.expired.Load()
}
