// Package httpjson reads JSON requests, writes JSON replies, and gives each error
// code its HTTP status.
package httpjson

import (
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/jsonout"
)

// ErrNotFound answers an unknown path, a wrong method or a missing file.
var ErrNotFound = arenaerr.NotFound.Errorf("not found")

// Status returns the HTTP status of a code.
func Status(code arenaerr.Code) int {
	switch code {
	case arenaerr.Unauthenticated:
		return http.StatusUnauthorized
	case arenaerr.Denied:
		return http.StatusForbidden
	case arenaerr.NotFound:
		return http.StatusNotFound
	case arenaerr.Conflict, arenaerr.Busy:
		return http.StatusConflict
	case arenaerr.RateLimited:
		return http.StatusTooManyRequests
	case arenaerr.Configuration, arenaerr.Storage, arenaerr.Corrupt, arenaerr.Internal:
		return http.StatusInternalServerError
	case arenaerr.Closed, arenaerr.Interrupted, arenaerr.Timeout, arenaerr.NoModel:
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

// Reply answers with one value.
func Reply(w http.ResponseWriter, status int, value any) error {
	setHeaders(w)
	w.WriteHeader(status)
	return jsonout.Write(w, func(out *jsonout.Writer) error {
		out.Value(value)
		return nil
	})
}

// Stream answers 200 with what fill writes. If fill fails early, nothing has been sent.
func Stream(w http.ResponseWriter, fill func(*jsonout.Writer) error) error {
	setHeaders(w)
	return jsonout.Write(w, fill)
}

// Fail answers with an error.
func Fail(w http.ResponseWriter, err *arenaerr.Error) error {
	if err.Code == arenaerr.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	return Reply(w, Status(err.Code), map[string]string{"error": err.Error(), "code": string(err.Code)})
}

func setHeaders(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
}
