package daemon

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

const (
	defaultListSize = 20
	maxListSize     = 1000
	listBatch       = 200
)

func (f *Face) status(w http.ResponseWriter, r *http.Request, s *session) error {
	summary, err := f.summarize(r.Context(), s)
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, summary)
}

// summarize reads no log of a session that is closed.
func (f *Face) summarize(ctx context.Context, s *session) (_ object, err error) {
	var now agent.Snapshot
	if !s.Closed {
		if now, err = s.Snapshot(ctx); err != nil {
			return nil, err
		}
	}
	info, asked := s.Info(), interactions(now.Pending)
	summary := object{
		"sessionId": info.ID, "workspaceCwd": s.cwd(), "createdAt": httpjson.Time(info.Created), "updatedAt": httpjson.Time(info.Updated),
		"clientCount": f.clients(s.record), "hasActivePrompt": now.Turn != nil, "activeWorkState": "idle", "hasTurnError": false,
		"isWaitingForPermission": len(asked) > 0, "isWaitingForUserQuestion": len(now.Pending) > len(asked),
		"pendingInteractionCount": len(asked), "pendingInteractions": asked,
	}
	if info.Title != "" {
		summary["displayName"] = info.Title
	}
	if s.standalone() {
		markStandalone(summary)
	}
	if pendingPrompts(now) > 0 {
		summary["activeWorkState"] = "active"
	} else if now.LastTurnEnd > 0 {
		for e, err := range s.Entries(ctx, now.LastTurnEnd-1, 1) {
			if err != nil {
				return nil, err
			}
			if end, _ := e.Body.(entry.TurnEnded); end.Error != nil && end.Outcome != entry.Cancelled {
				summary["hasTurnError"], summary["turnError"] = true, object{"message": end.Error.Error(), "code": end.Error.Code}
			}
		}
	}
	return summary, nil
}

func interactions(pending []agent.Request) []object {
	all := []object{}
	for _, request := range pending {
		if request.Approval == nil {
			continue
		}
		asked := askedCall(request.InputRequested)
		all = append(all, object{
			"requestId": request.RequestID, "kind": "permission", "createdAt": httpjson.Time(request.Time), "options": options("label"),
			"action": object{
				"type": asked["kind"], "title": asked["title"], "content": asked["content"], "locations": asked["locations"], "input": asked["rawInput"],
			},
		})
	}
	return all
}

func (f *Face) list(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	place, err := f.named(r)
	if err != nil {
		return err
	}
	size, ok := number(r, "size", defaultListSize, 1, maxListSize)
	if !ok {
		return malformed(fmt.Sprintf("size is a whole number from 1 to %d", maxListSize))
	}
	query := store.Query{User: caller.User, Limit: listBatch}
	if cursor := r.URL.Query().Get("cursor"); cursor != "" {
		instant, id, _ := strings.Cut(cursor, ".")
		milliseconds, err := strconv.ParseInt(instant, 10, 64)
		if err != nil || id == "" {
			return refuse(http.StatusBadRequest, "invalid_cursor", httpjson.ErrBadCursor.Error())
		}
		query.UpdatedBefore, query.BeforeID = time.UnixMilli(milliseconds), id
	}
	found, err := f.sessionsIn(r.Context(), place.Dir, query, int(size)+1)
	if err != nil {
		return err
	}
	reply, summaries := object{}, []object{}
	if len(found) > int(size) {
		found = found[:size]
		reply["nextCursor"] = fmt.Sprintf("%d.%s", found[size-1].Updated.UnixMilli(), found[size-1].ID)
	}
	for _, info := range found {
		s, err := f.find(r.Context(), info.ID, caller)
		if err != nil {
			return err
		} else if s == nil { // deleted just now
			continue
		}
		summary, err := f.summarize(r.Context(), s)
		if err != nil { // one damaged log must not hide the others
			summary, _ = f.summarize(r.Context(), &session{Session: s.Session, record: record{Dir: s.Dir, Closed: true}})
			summary["hasTurnError"], summary["turnError"] = true, object{"message": err.Error()}
		}
		summary["isArchived"] = false
		summaries = append(summaries, summary)
	}
	reply["sessions"] = summaries
	return httpjson.Reply(w, http.StatusOK, reply)
}

func (f *Face) sessionsIn(ctx context.Context, dir string, query store.Query, limit int) (found []store.Session, err error) {
	for {
		batch, err := f.Host.List(ctx, query)
		if err != nil || len(batch) == 0 {
			return found, err
		}
		for _, info := range batch {
			query.UpdatedBefore, query.BeforeID = info.Updated, info.ID
			if kept, ok := recordOf(info); ok && kept.Dir == dir && info.User == query.User {
				if found = append(found, info); len(found) == limit {
					return found, nil
				}
			}
		}
	}
}
