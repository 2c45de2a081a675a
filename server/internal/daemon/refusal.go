package daemon

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/httpjson"
)

const (
	maxBodyBytes = 10 << 20
	retrySeconds = 5
)

// refusal is a reply in the protocol's own words, on its way as the cause of an error.
type refusal struct {
	status int
	body   object
}

func (r refusal) Error() string { return http.StatusText(r.status) }

// refuse returns an error with a status, a code unless that is empty, and more
// fields, given as names and values in turn.
func refuse(status int, code, message string, fields ...any) error {
	body := object{"error": message}
	if code != "" {
		body["code"] = code
	}
	for i := 0; i+1 < len(fields); i += 2 {
		body[fields[i].(string)] = fields[i+1]
	}
	return &arenaerr.Error{Code: arenaerr.Validation, Message: message, Cause: refusal{status, body}}
}

func malformed(message string) error { return refuse(http.StatusBadRequest, "", message) }

// fail answers with an error, be it this face's, the guard's or the runtime's.
func fail(w http.ResponseWriter, err *arenaerr.Error) error {
	own, isOwn := errors.AsType[refusal](err)
	switch {
	case isOwn:
		if own.status == http.StatusServiceUnavailable || own.status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", strconv.Itoa(retrySeconds))
		}
		return httpjson.Reply(w, own.status, own.body)
	case err.Code == arenaerr.Unauthenticated:
		httpjson.SetFailureHeaders(w, err)
		return httpjson.Reply(w, http.StatusUnauthorized, object{"error": "Unauthorized"})
	case err.Code == arenaerr.Denied && strings.HasPrefix(err.Error(), "requests from the origin"):
		return httpjson.Reply(w, http.StatusForbidden, object{"error": "Request denied by CORS policy", "hint": err.Error()})
	}
	return httpjson.Fail(w, err)
}

// read decodes a request's body. A field of the wrong type has the code mismatch.
func read(r *http.Request, into any, mismatch string) error {
	err := httpjson.ReadUpTo(r, maxBodyBytes, into)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, arenaerr.Limit):
		return refuse(http.StatusRequestEntityTooLarge, "", err.Error())
	case httpjson.Mismatch(err):
		return refuse(http.StatusBadRequest, mismatch, err.Error())
	}
	return malformed(err.Error())
}

// number returns a parameter of the query, and whether it is absent or within bounds.
func number(r *http.Request, name string, absent, least, most int64) (int64, bool) {
	values, given := r.URL.Query()[name]
	if !given {
		return absent, true
	}
	n, err := strconv.ParseInt(values[0], 10, 64)
	return n, err == nil && len(values) == 1 && least <= n && n <= most
}
