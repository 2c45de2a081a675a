package agent

import (
	"context"
	"errors"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/widget"
)

// journal connects the pipeline of one ownership to the session's log.
type journal struct {
	*live
	owner *owner
}

// errCallOver answers a tool that outlived its deadline, and its call's result.
var errCallOver = arenaerr.Closed.Errorf("the call has ended")

// write commits what change appends, unless the ownership has ended.
func (j journal) write(change func() error) error {
	return j.commit(func() error { return j.ownedLocked(change) })
}

// writeBy is write for the arrival or result of a call. The model's need not wait
// for a commit of their own: nothing is run, asked or shown before the next one.
func (j journal) writeBy(origin executor.Origin, change func() error) error {
	if origin != byModel {
		return j.write(change)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.ownedLocked(change)
}

func (j journal) ownedLocked(change func() error) error {
	if j.live.owner != j.owner {
		return errCallOver
	}
	return change()
}

// read calls look with the state, unless the ownership has ended.
func (j journal) read(look func(*state)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.live.owner == j.owner {
		look(j.state)
	}
}

// writeFor is write for an open call.
func (j journal) writeFor(callID string, change func(*openCall) error) error {
	return j.write(func() error { return j.callLocked(callID, change) })
}

func (j journal) callLocked(callID string, change func(*openCall) error) error {
	c := j.state.call(callID)
	if c == nil {
		return errCallOver
	}
	return change(c)
}

// Record logs one event of the pipeline.
func (j journal) Record(ctx context.Context, event events.Event) error {
	switch e := event.(type) {
	case runtime.ToolInvoked:
		return j.writeBy(e.Origin, func() error { return j.invokeLocked(turnOf(ctx), e) })
	case runtime.ToolStarted:
		return j.writeFor(e.CallID, func(c *openCall) error {
			return j.appendLocked(c.turn, entry.CallStarted{CallID: c.ID, Decision: e.Decision, AnsweredBy: e.AnsweredBy})
		})
	case runtime.ToolFinished:
		return j.finish(ctx, e)
	case widget.Mounted:
		if err := j.storeView(ctx, &e.Config); err != nil {
			return err
		}
		return j.recordWidget(ctx, e.WidgetID, entry.WidgetMounted{Mounted: e})
	case widget.Updated:
		if err := j.storeView(ctx, &e.Config); err != nil {
			return err
		}
		return j.recordWidget(ctx, e.WidgetID, entry.WidgetUpdated{Updated: e.Brief()})
	case widget.Unmounted:
		return j.recordWidget(ctx, e.WidgetID, entry.WidgetUnmounted{Unmounted: e})
	}
	return arenaerr.Internal.Errorf("the log has no entry for %s", event.EventName())
}

// storeView moves the HTML of an instance's view to the store, under its hash.
func (j journal) storeView(ctx context.Context, instance *widget.Instance) error {
	if instance.View == nil || instance.View.HTML == "" {
		return nil
	}
	view := *instance.View
	_, err := j.host.store.PutBlob(ctx, j.id, []byte(view.HTML))
	view.HTML, instance.View = "", &view
	return err
}

// recordWidget logs a change, and ends the waiting calls that it leaves without a grant.
func (j journal) recordWidget(ctx context.Context, id string, change entry.Body) error {
	return j.write(func() error {
		if err := j.appendLocked(turnOf(ctx), change); err != nil {
			return err
		}
		if instance, mounted := j.state.widgets.Get(id); mounted && !instance.Grant.Revoked {
			return nil
		}
		return j.endCallsLocked(errGrantEnded, func(c *openCall) bool {
			return c.aside && c.Origin == byWidget(id) && !j.owner.running[c.ID]
		})
	})
}

func (j journal) invokeLocked(turn string, e runtime.ToolInvoked) error {
	if turn != "" && (j.state.turn == nil || j.state.turn.id != turn) {
		return errCallOver
	}
	if e.Origin == byModel && j.owner.driver.stopping() {
		return errCallOver // the turn's end gives it its result, unless the turn goes on waiting
	}
	invoked := entry.CallInvoked{CallID: e.CallID, Name: e.Name, Origin: e.Origin}
	if e.Origin != byModel {
		invoked.Params = e.Params
	} else if j.state.nextModelCall().ID == e.CallID {
		return j.appendLocked(turn, invoked, entry.CallReached{CallID: e.CallID, Name: e.Name})
	}
	return j.appendLocked(turn, invoked)
}

func (j journal) finish(ctx context.Context, e runtime.ToolFinished) error {
	if e.Origin == byModel {
		e.Result = equipmentOf(ctx).editResult(ctx, j, e)
	}
	images := make([]string, len(e.Result.Images))
	for i, image := range e.Result.Images {
		var err error
		if images[i], err = j.owner.session.storeImage(ctx, image.MediaType, image.Data); err != nil {
			return j.write(func() error { return j.owner.fail(err) })
		}
	}
	cut := errors.Is(e.Result.Err(), arenaerr.Cancelled)
	end := func(c *openCall) error {
		if cut && c.aside && (c.Origin != byModel || j.owner.driver.stopping()) {
			return errWaiting // it was stopped on its way into or out of a wait, and so is still in it
		}
		return j.endCallLocked(c, e, images, cut)
	}
	return j.writeBy(e.Origin, func() error { return j.callLocked(e.CallID, end) })
}

// endCallLocked logs a call's result, with its line of the audit trail.
func (l *live) endCallLocked(c *openCall, e runtime.ToolFinished, images []string, cut bool) error {
	bodies := []entry.Body{
		entry.CallEnded{CallID: c.ID, Name: c.Name, Origin: c.Origin, Result: lean(e.Result, c.Origin), Images: images, Cut: cut},
		l.owner.session.auditOf(c, e),
	}
	next := l.state.find(func(other *openCall) bool { return other != c && other.Origin == byModel })
	if c == l.state.nextModelCall() && next != nil && next.Resumed { // it overlapped with this one
		bodies = append(bodies, entry.CallReached{CallID: next.ID, Name: next.Name})
	}
	return l.appendLocked(c.turn, bodies...)
}

// lean returns a result without what the log has elsewhere.
func lean(result executor.ToolResult, origin executor.Origin) executor.ToolResult {
	result.Images = nil
	content := result.StructuredContent
	if result.StructuredContent = nil; slices.EqualFunc(content, executor.Normalize(result, nil).StructuredContent, sameText) {
		return result
	}
	for _, block := range content {
		if config, ok := block.(widget.Config); ok && origin == byModel {
			block = widget.Config{ID: config.ID, Type: config.Type}
		}
		result.StructuredContent = append(result.StructuredContent, block)
	}
	return result
}

func sameText(a, b widget.Block) bool {
	text, ok := a.(widget.Text)
	other, _ := b.(widget.Text)
	return ok && text == other
}
