package httpjson

import (
	"net/http"
	"strconv"

	arenaerr "github.com/arena/arena/errors"
)

const (
	defaultPageSize = 50
	maxPageSize     = 500
)

// ErrBadCursor answers a cursor that no page has given.
var ErrBadCursor = arenaerr.Validation.Errorf("cursor must be the nextCursor of the page before")

// PageSize returns a request's ?limit=.
func PageSize(r *http.Request) (int, error) {
	text := r.URL.Query().Get("limit")
	if text == "" {
		return defaultPageSize, nil
	}
	size, err := strconv.Atoi(text)
	if err != nil || size < 1 || size > maxPageSize {
		return 0, arenaerr.Validation.Errorf("limit must be a whole number from 1 to %d", maxPageSize)
	}
	return size, nil
}
