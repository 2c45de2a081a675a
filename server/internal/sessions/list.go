package sessions

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

type row struct {
	ID         string       `json:"sessionId"`
	Title      string       `json:"title"`
	Status     store.Status `json:"status"`
	Created    string       `json:"createdAt"`
	Updated    string       `json:"updatedAt"`
	User       string       `json:"user,omitempty"`
	Hidden     bool         `json:"hidden,omitempty"`
	RealFolder bool         `json:"realFolder,omitempty"`
}

func rowOf(s store.Session) row {
	return row{s.ID, s.Title, s.Status, httpjson.Time(s.Created), httpjson.Time(s.Updated), s.User, s.Hidden, auth.InRealFolder(s)}
}

type page struct {
	Sessions []row  `json:"sessions"`
	Next     string `json:"nextCursor,omitempty"`
}

func (f *Face) list(withHidden bool) route.Handler {
	return func(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
		size, err := httpjson.PageSize(r)
		if err != nil {
			return err
		}
		query := store.Query{User: caller.User, WithHidden: withHidden}
		if cursor := r.URL.Query().Get("cursor"); cursor != "" {
			instant, id, _ := strings.Cut(cursor, ".")
			milliseconds, err := strconv.ParseInt(instant, 10, 64)
			if err != nil || id == "" {
				return httpjson.ErrBadCursor
			}
			query.UpdatedBefore, query.BeforeID = time.UnixMilli(milliseconds), id
		}
		found, err := f.page(r.Context(), caller, query, size)
		if err != nil {
			return err
		}
		return httpjson.Reply(w, http.StatusOK, found)
	}
}

// page reads on past sessions that are not the caller's, so that only the last
// page is short and no cursor names one of them.
func (f *Face) page(ctx context.Context, caller auth.Caller, query store.Query, size int) (page, error) {
	found, cursor := page{Sessions: []row{}}, ""
	query.Limit = max(size+1, 100)
	for {
		batch, err := f.Host.List(ctx, query)
		if err != nil {
			return page{}, err
		}
		for _, session := range batch {
			query.UpdatedBefore, query.BeforeID = session.Updated, session.ID
			if !caller.Owns(session) {
				continue
			}
			if len(found.Sessions) == size {
				found.Next = cursor
				return found, nil
			}
			found.Sessions = append(found.Sessions, rowOf(session))
			cursor = fmt.Sprintf("%d.%s", session.Updated.UnixMilli(), session.ID)
		}
		if len(batch) < query.Limit {
			return found, nil
		}
	}
}
