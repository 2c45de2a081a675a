package daemon

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/arena/arena/runtime/entry"
)

const (
	// numbering is raised whenever a log would give other frames than before. That
	// voids the checkpoints and changes the epoch, so that clients start over.
	numbering = 1

	checkpointEntries = 512
	maxCheckpoints    = 24
)

// position is a place in a log, with what the entries so far leave open. The frames
// of an entry depend on that alone, so a stored position is a checkpoint.
type position struct {
	Seq int64 `json:"seq"`
	ID  int64 `json:"id"` // of the last frame

	Turn      string          `json:"turn,omitempty"`
	Cancelled bool            `json:"cancelled,omitempty"` // that has been announced for Turn
	Waited    []string        `json:"waited,omitempty"`    // the turns that were queued, until they end
	Calls     map[string]call `json:"calls,omitempty"`
}

// call is one without a result.
type call struct {
	Request string `json:"request,omitempty"` // for permission
	Vote    note   `json:"vote,omitzero"`     // that a client is casting on it

	widgets []content // too large to store, so no checkpoint falls where there are some
}

func (p *position) clone() *position {
	other := *p
	other.Waited, other.Calls = slices.Clone(p.Waited), maps.Clone(p.Calls)
	return &other
}

func (p *position) storable() bool {
	for _, c := range p.Calls {
		if c.widgets != nil {
			return false
		}
	}
	return true
}

// walk advances a position through the log, until that ends or visit returns false.
func (s *session) walk(ctx context.Context, p *position, visit func(entry.Entry, []frame) bool) error {
	for e, err := range s.Entries(ctx, p.Seq, 0) {
		if err != nil {
			return err
		}
		if !visit(e, p.advance(s.ID(), e)) {
			break
		}
	}
	return nil
}

// checkpoint returns the latest known position that is past neither an entry nor a frame.
func (s *session) checkpoint(seq, id int64) *position {
	if s.Numbering == numbering {
		for _, p := range slices.Backward(s.Checkpoints) {
			if p.Seq <= seq && p.ID <= id {
				return p.clone()
			}
		}
	}
	return new(position)
}

// head returns the position at the log's end, and leaves checkpoints on the way.
func (s *session) head(ctx context.Context) (*position, error) {
	p := s.checkpoint(math.MaxInt64, math.MaxInt64)
	var made []position
	last := p.Seq
	err := s.walk(ctx, p, func(entry.Entry, []frame) bool {
		if p.Seq-last >= checkpointEntries && p.storable() {
			made, last = thin(append(made, *p.clone())), p.Seq
		}
		return true
	})
	if err != nil || made == nil {
		return p, err
	}
	return p, s.update(ctx, func(kept *record) {
		if kept.Numbering != numbering {
			kept.Numbering, kept.Checkpoints = numbering, nil
		}
		for _, p := range made {
			if n := len(kept.Checkpoints); n == 0 || kept.Checkpoints[n-1].Seq < p.Seq {
				kept.Checkpoints = thin(append(kept.Checkpoints, p))
			}
		}
	})
}

// thin keeps to the limit by dropping the checkpoint whose loss matters least: the
// gap that it leaves is small for how far back it lies.
func thin(all []position) []position {
	if len(all) <= maxCheckpoints {
		return all
	}
	newest := all[len(all)-1].Seq
	loss := func(i int) float64 { return float64(all[i+1].Seq-all[i-1].Seq) / float64(newest-all[i].Seq) }
	least := 1
	for i := 2; i < len(all)-1; i++ {
		if loss(i) < loss(least) {
			least = i
		}
	}
	return slices.Delete(all, least, least+1)
}
