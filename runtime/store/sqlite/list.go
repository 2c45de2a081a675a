package sqlite

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/arena/arena/runtime/store"
)

// List implements [store.Catalog].
func (s *Store) List(ctx context.Context, query store.Query) (sessions []store.Session, err error) {
	statement, args := listing(query)
	err = s.read(ctx, func(c *conn) error {
		return c.each(statement, args, func(scan scanner) error {
			session, err := scanSession(scan)
			if err != nil {
				return err
			}
			if sessions = append(sessions, session); len(sessions) == query.Limit {
				return errEnough
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return sessions, nil
}

// listing returns a query that merges sorted parts, so that it reads no further
// than its caller: the few leased sessions, and from an index the others that
// are shown and those that are hidden.
func listing(query store.Query) (statement string, args []any) {
	before := int64(math.MaxInt64)
	if !query.UpdatedBefore.IsZero() {
		before = query.UpdatedBefore.UnixMilli()
	}
	args = []any{before, query.BeforeID, query.User, string(query.Status)}

	// In filter, %[1]s is the table that has the session's present time and status.
	// The inequalities repeat the conditions of partial indexes, to allow their use.
	filter, index := "(%[1]s.updated, id) < (?1, ?2)", "sessions_by_time"
	if query.User != "" {
		filter, index = filter+" AND user = ?3 AND user <> ''", "sessions_by_user"
	}
	if query.Status != "" {
		filter += " AND %[1]s.status = ?4"
		if query.Status != store.Idle {
			filter, index = filter+" AND %[1]s.status <> 'idle'", "sessions_by_status"
		}
	}
	hidden := []string{"0"}
	if query.WithHidden {
		hidden = append(hidden, "1")
	}

	const selected = "SELECT " + sessionColumns + ", %[1]s.updated AS updated, %[1]s.status FROM "
	parts := []string{fmt.Sprintf(selected+"leases l CROSS JOIN sessions s ON key = session WHERE hidden IN (%[2]s) AND "+filter,
		"l", strings.Join(hidden, ", "))}
	for _, value := range hidden {
		parts = append(parts, fmt.Sprintf(selected+`sessions s INDEXED BY %[2]s
			WHERE hidden = %[3]s AND NOT EXISTS (SELECT 1 FROM leases WHERE session = key) AND `+filter, "s", index, value))
	}
	return strings.Join(parts, " UNION ALL ") + " ORDER BY updated DESC, id DESC", args
}
