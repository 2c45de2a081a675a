package operator

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

func (f *Face) audit(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	size, err := httpjson.PageSize(r)
	if err != nil {
		return err
	}
	after, err := strconv.ParseInt(cmp.Or(r.URL.Query().Get("cursor"), "0"), 10, 64)
	if err != nil || after < 0 {
		return httpjson.ErrBadCursor
	}
	entries, page := []agent.AuditEntry{}, object{}
	for entry, err := range f.Host.Audit(r.Context(), r.URL.Query().Get("session"), after) {
		if err != nil {
			return err
		}
		if len(entries) == size {
			page["nextCursor"] = strconv.FormatInt(entries[size-1].Position, 10)
			break
		}
		entries = append(entries, entry)
	}
	page["entries"] = entries
	return httpjson.Reply(w, http.StatusOK, page)
}
