// Package events is a typed bus for watching a runtime.
//
//	cancel := events.Subscribe(bus, func(e widget.Mounted) { ... })
//
// # Order
//
// Events wait in one queue. Every subscriber gets, exactly once and in the same
// order, those that were queued after it subscribed and not cancelled before
// their turn. Handlers of one bus never run at the same time.
//
// # Who delivers
//
// A bus has no goroutine. Whoever publishes to an idle bus delivers until the
// queue is empty; anyone who publishes meanwhile returns at once. So a lone
// publisher's events have been handled when Publish returns, and others' may not
// have been: nothing that must happen should hang on a subscriber.
//
// # What a handler may do
//
// It may publish, subscribe, cancel, call a tool or panic. What it publishes
// is delivered after the current event has reached everyone. It must not change
// the event, call [Bus.Wait], or wait for another handler of the same bus.
//
// # Back-pressure
//
// Nothing is dropped, so a slow handler lets the queue grow, and that is the
// handler's fault. A publisher of a stream bounds its share with [Bus.Wait].
package events
