package agent

import (
	"context"
	"time"

	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
)

// maxTrail is how many calls, and how many deliveries, a WidgetTrail has.
const maxTrail = 100

// WidgetTrail is what a widget id has done in its session: the newest 100 of each.
type WidgetTrail struct {
	Calls []AuditEntry
	Told  []ContextDelivery
}

// ContextDelivery is a context with the step that consumed it.
type ContextDelivery struct {
	entry.Context
	Time time.Time
	Turn string
	Step int
}

// Trail reads the widget's calls, and what the model was told, from the log.
func (w Widget) Trail(ctx context.Context) (WidgetTrail, error) {
	var trail WidgetTrail
	if _, err := w.Get(ctx); err != nil {
		return trail, err
	}
	for e, err := range w.session.host.log.Read(ctx, w.session.ID(), store.Span{SkipFragments: true}) {
		if err != nil {
			return trail, err
		}
		switch body := e.Body.(type) {
		case entry.Audited:
			if body.Origin == byWidget(w.id) {
				trail.Calls = keepNewest(trail.Calls, AuditEntry{Time: e.Time.UTC(), Session: w.session.ID(), Audited: body})
			}
		case entry.ContextDelivered:
			for _, told := range body.Contexts {
				if told.WidgetID == w.id {
					trail.Told = keepNewest(trail.Told, ContextDelivery{told, e.Time.UTC(), e.Turn, body.Step})
				}
			}
		}
	}
	return trail, nil
}

func keepNewest[T any](list []T, item T) []T {
	return append(list[max(0, len(list)+1-maxTrail):], item)
}
