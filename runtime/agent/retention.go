package agent

import (
	"context"
	"errors"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
)

const (
	retentionInterval = time.Hour
	retentionPage     = 200
)

// retain deletes the sessions that outlast the retention, for as long as ctx lasts.
func (h *Host) retain(ctx context.Context) {
	retention := h.options.Retention
	for ok := true; ok; ok = wait.For(ctx, min(max(retention, upkeepInterval), retentionInterval)) {
		h.report(ctx, "deleting old sessions", "", h.deleteUnusedSince(ctx, time.Now().Add(-retention)))
	}
}

func (h *Host) deleteUnusedSince(ctx context.Context, cutoff time.Time) error {
	query := store.Query{WithHidden: true, UpdatedBefore: cutoff, Limit: retentionPage}
	for {
		page, err := h.store.List(ctx, query)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, info := range page {
			if err := h.deleteIfUnused(ctx, info.ID, cutoff); !errors.Is(err, arenaerr.Busy) && !errors.Is(err, arenaerr.NotFound) {
				h.report(ctx, "deleting an old session", info.ID, err)
			}
			query.UpdatedBefore, query.BeforeID = info.Updated, info.ID
		}
	}
}

// deleteIfUnused looks again as the owner, since the user may just have come back.
func (h *Host) deleteIfUnused(ctx context.Context, id string, cutoff time.Time) error {
	s, err := h.Open(ctx, id)
	if err != nil || !s.info.Updated.Before(cutoff) {
		return err
	}
	err = s.withoutNPMHistory().own(ctx, func(l *live) error {
		if !l.state.updated.Before(cutoff) {
			return nil
		}
		return l.deleteLocked(ctx)
	})
	if errors.Is(err, arenaerr.Corrupt) {
		return s.deleteUnreadable(ctx)
	}
	return err
}
