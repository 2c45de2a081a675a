// Package httpjson reads JSON requests, writes JSON replies, and gives each error
// code its HTTP status.
package httpjson

import (
	"net/http"
	"strconv"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/jsonout"
)

// ErrNotFound answers an unknown path, a wrong method or a missing file.
var ErrNotFound = arenaerr.NotFound.Errorf("not found")

// RetryAfter is the key, in an error's context, of the whole seconds to wait.
const RetryAfter = "retryAfterSeconds"

// Time spells an instant as JavaScript does.
func Time(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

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
	case arenaerr.Configuration, arenaerr.Corrupt, arenaerr.Internal:
		return http.StatusInternalServerError
	case arenaerr.Storage, arenaerr.Closed, arenaerr.Interrupted, arenaerr.Timeout, arenaerr.NoModel:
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

// Done answers 204, unless there is an error to return.
func Done(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// Stream answers 200 with what fill writes. If fill fails early, nothing has been sent.
func Stream(w http.ResponseWriter, fill func(*jsonout.Writer) error) error {
	setHeaders(w)
	return jsonout.Write(w, fill)
}

// Fail answers with an error.
func Fail(w http.ResponseWriter, err *arenaerr.Error) error {
	SetFailureHeaders(w, err)
	return FailWith(w, Status(err.Code), err)
}

// FailWith answers with an error, under another status than its code's.
func FailWith(w http.ResponseWriter, status int, err *arenaerr.Error) error {
	return Reply(w, status, map[string]string{"error": err.Error(), "code": string(err.Code)})
}

// SetFailureHeaders sets the headers that go with an error, whatever its body.
func SetFailureHeaders(w http.ResponseWriter, err *arenaerr.Error) {
	if err.Code == arenaerr.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if seconds, ok := err.Context[RetryAfter].(int); ok {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
	} else if Status(err.Code) == http.StatusServiceUnavailable && err.Code != arenaerr.NoModel {
		w.Header().Set("Retry-After", "1")
	}
}

func setHeaders(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
}
