package agent

import (
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/store"
)

// SetMode changes the Mode of the stored setup, for handles that are opened from
// now on. While the session runs or waits, a change is Busy.
func (s *Session) SetMode(ctx context.Context, mode runtime.Mode) error {
	return s.host.store.Update(ctx, s.ID(), func(info *store.Session) (err error) {
		changed := s.asStored().settings
		if changed.Setup, err = SetupOf(*info); err != nil || changed.Setup.Mode == mode {
			return err
		}
		if info.Status != store.Idle {
			return arenaerr.Busy.Errorf("the session is at work: change its mode when that has ended")
		}
		changed.Setup.Mode = mode
		info.Attributes[settingsKey], err = json.Marshal(changed)
		return err
	})
}
