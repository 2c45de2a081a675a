package thread

import (
	"context"
	"errors"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/widget"
)

// widgetOf returns the id of the widget that an entry changes, or "".
func widgetOf(e entry.Entry) string {
	switch body := e.Body.(type) {
	case entry.WidgetMounted:
		return body.WidgetID
	case entry.WidgetUpdated:
		return body.WidgetID
	case entry.WidgetUnmounted:
		return body.WidgetID
	}
	return ""
}

// passOver takes an entry from before the turn, of which only a widget's change matters.
func (r *Reader) passOver(e entry.Entry) {
	r.seq = e.Seq
	if id := widgetOf(e); id != "" {
		r.missed = append(slices.DeleteFunc(r.missed, func(older entry.Entry) bool { return widgetOf(older) == id }), e)
	}
}

func (r *Reader) tellMissed(ctx context.Context) error {
	for _, e := range r.missed {
		if err := r.takeWidget(ctx, e); err != nil {
			return err
		}
	}
	r.missed = nil
	return nil
}

func (r *Reader) takeWidget(ctx context.Context, e entry.Entry) error {
	switch body := e.Body.(type) {
	case entry.WidgetMounted:
		r.widgets.Apply(body.Mounted)
		r.narrator.Show(body.Config, nil)
	case entry.WidgetUnmounted:
		r.widgets.Apply(body.Unmounted)
		r.narrator.Remove(Gone{body.WidgetID, true, body.Reason})
	case entry.WidgetUpdated:
		return r.updateWidget(ctx, body.Updated)
	}
	return nil
}

func (r *Reader) updateWidget(ctx context.Context, update widget.Updated) error {
	if before, known := r.widgets.Get(update.WidgetID); known {
		if update.Config.Revision > before.Revision {
			r.widgets.Apply(update)
			now, _ := r.widgets.Get(update.WidgetID)
			r.narrator.Show(now, &update)
		}
		return nil
	}
	now := update.Config
	if update.Patch != nil { // it was mounted before the reader's start, so the patch has no base
		var err error
		if now, err = r.session.Widget(update.WidgetID).Get(ctx); errors.Is(err, arenaerr.NotFound) {
			return nil // its unmount follows
		} else if err != nil {
			return err
		}
	}
	r.widgets.Apply(widget.Mounted{WidgetID: now.ID, Config: now})
	r.narrator.Show(now, nil)
	return nil
}
