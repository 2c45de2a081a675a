package daemon

import (
	"context"
	"fmt"
	"net/http"

	"github.com/arena/arena/server/internal/auth"
)

// sharedKey is the setting with the id of a user's shared session in a workspace.
func sharedKey(dir string, caller auth.Caller) string {
	return fmt.Sprintf("daemon/shared/%q/%q", dir, caller.User)
}

// shared returns that session if it is open, and the id that the setting has.
func (f *Face) shared(ctx context.Context, dir string, caller auth.Caller) (s *session, id string, err error) {
	value, err := f.Host.Store().Setting(ctx, sharedKey(dir, caller))
	if err != nil || value == nil {
		return nil, "", err
	}
	if s, err = f.find(ctx, string(value), caller); s != nil && (s.Closed || s.Dir != dir) {
		s = nil
	}
	return s, string(value), err
}

// share returns the shared session, and makes it if need be. Of two processes that
// both make one, the later takes its own back.
func (f *Face) share(r *http.Request, caller auth.Caller, o order) (s *session, existed bool, err error) {
	ctx, key := r.Context(), sharedKey(o.dir, caller)
	defer f.lock(key)()
	for {
		s, seen, err := f.shared(ctx, o.dir, caller)
		if s != nil || err != nil {
			return s, true, err
		}
		if s, err = f.create(r, caller, o); err != nil {
			return nil, false, err
		}
		won := false
		err = f.Host.Store().UpdateSetting(context.WithoutCancel(ctx), key, func(current []byte) ([]byte, error) {
			if won = string(current) == seen; won {
				return []byte(s.ID()), nil
			}
			return current, nil
		})
		if err != nil || won {
			return s, false, err
		}
		if err := s.Delete(context.WithoutCancel(ctx)); err != nil {
			return nil, false, err
		}
	}
}
