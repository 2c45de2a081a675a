package operator

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

// maxSearched is how many entries one page looks at, however few of them match.
const maxSearched = 10_000

func (f *Face) audit(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	size, err := httpjson.PageSize(r)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	from, err := strconv.ParseInt(cmp.Or(query.Get("cursor"), "0"), 10, 64)
	if err != nil || from < 0 {
		return httpjson.ErrBadCursor
	}
	order := cmp.Or(query.Get("order"), "oldest")
	if order != "oldest" && order != "newest" {
		return arenaerr.Validation.Errorf("order must be oldest or newest")
	}
	words := strings.Fields(strings.ToLower(query.Get("search")))
	entries, page, searched := []agent.AuditEntry{}, object{}, 0
	for entry, err := range f.Host.Audit(r.Context(), agent.AuditQuery{Session: query.Get("session"), NewestFirst: order == "newest", After: from}) {
		if err != nil {
			return err
		}
		if len(entries) == size || searched == maxSearched {
			page["nextCursor"] = strconv.FormatInt(from, 10)
			break
		}
		if from, searched = entry.Position, searched+1; hasAll(entry, words) {
			entries = append(entries, entry)
		}
	}
	page["entries"] = entries
	return httpjson.Reply(w, http.StatusOK, page)
}

func hasAll(e agent.AuditEntry, words []string) bool {
	text := strings.ToLower(strings.Join([]string{
		e.Name, string(e.Params), string(e.Origin.Kind), e.Origin.ID, e.Session, e.User, e.Decision.Rule, e.AnsweredBy, e.Outcome,
	}, " "))
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
