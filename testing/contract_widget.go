package arenatest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/arena/arena/widget"
)

// WidgetSubject is a widget runtime under test.
type WidgetSubject struct {
	Runtime widget.Runtime
	// Drawn returns the revision of each widget that is on show, by id.
	Drawn func() map[string]int64
}

// TestWidgetRuntime checks that a widget runtime keeps the contract of
// [widget.Runtime]. Setup returns a fresh, empty one for each subtest. Each sample
// is a widget that it can draw; there must be at least one.
func TestWidgetRuntime(t *testing.T, setup func(t *testing.T) WidgetSubject, samples ...widget.Config) {
	t.Helper()
	if len(samples) == 0 {
		t.Fatal("TestWidgetRuntime needs at least one sample widget")
	}
	story := func(moves ...widgetMove) func(*testing.T) error {
		return func(t *testing.T) error {
			for _, sample := range samples {
				subject := setup(t)
				if err := promptly(func() error { return playWidgetMoves(t, subject, sample, moves) }); err != nil {
					return fmt.Errorf("a %s: %w", sample.Type, err)
				}
			}
			return nil
		}
	}
	const a, b, odd = "a", "b", `<b>"größe" & 1/2</b>`
	runClauses(t,
		clause{"mounts, updates and unmounts", story(mountMove(a, 1), updateMove(a, 2), updateMove(a, 3), unmountMove(a))},
		clause{"keeps widgets apart", story(mountMove(a, 1), mountMove(b, 1), updateMove(b, 2), unmountMove(a), unmountMove(b))},
		clause{"mounts an id again", story(mountMove(a, 1), unmountMove(a), mountMove(a, 3), updateMove(a, 4))},
		clause{"goes back after an unrecorded update", story(mountMove(a, 1), updateMove(a, 2), updateMove(a, 1))},
		clause{"takes any id", story(mountMove(odd, 1), updateMove(odd, 2), unmountMove(odd))},
		clause{"changes nothing when it fails", story(mountMove(a, 1), updateMove(a, 2).cancelled(), mountMove(b, 1).cancelled())},
	)
}

type widgetMove struct {
	method   WidgetMethod
	id       string
	revision int64
	ended    bool // its context has ended, so it may fail
}

func mountMove(id string, revision int64) widgetMove {
	return widgetMove{method: Mount, id: id, revision: revision}
}

func updateMove(id string, revision int64) widgetMove {
	return widgetMove{method: Update, id: id, revision: revision}
}

func unmountMove(id string) widgetMove { return widgetMove{method: Unmount, id: id} }

func (m widgetMove) cancelled() widgetMove {
	m.ended = true
	return m
}

func (m widgetMove) play(ctx context.Context, subject widget.Runtime, sample widget.Config) error {
	object := func(value []byte) []byte {
		if len(value) == 0 {
			return []byte("{}")
		}
		return slices.Clone(value)
	}
	instance := widget.Instance{
		Config:   widget.Config{ID: m.id, Type: sample.Type, Props: object(sample.Props), State: object(sample.State)},
		Revision: m.revision,
	}
	switch m.method {
	case Mount:
		return subject.Mount(ctx, instance)
	case Update:
		return subject.Update(ctx, instance)
	}
	return subject.Unmount(ctx, m.id)
}

func playWidgetMoves(t *testing.T, subject WidgetSubject, sample widget.Config, moves []widgetMove) error {
	want := map[string]int64{}
	for _, move := range moves {
		ctx := t.Context()
		if move.ended {
			ctx = endedContext(t)
		}
		switch err := move.play(ctx, subject.Runtime, sample); {
		case err != nil && !move.ended:
			return fmt.Errorf("%s %q: %w", move.method, move.id, err)
		case err != nil:
		case move.method == Unmount:
			delete(want, move.id)
		default:
			want[move.id] = move.revision
		}
		if got := subject.Drawn(); !maps.Equal(got, want) {
			return fmt.Errorf("after %s %q the revisions on show are %v, want %v", move.method, move.id, got, want)
		}
	}
	return nil
}
