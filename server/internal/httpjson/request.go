package httpjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

const maxBodyBytes = 1 << 20

// TooLarge is the error for a body beyond a limit.
func TooLarge(limit int) error {
	return arenaerr.Limit.Errorf("request body exceeds %d bytes", limit)
}

// Body returns a request's body of up to 1 MB, without a byte order mark.
func Body(r *http.Request) ([]byte, error) { return bodyUpTo(r, maxBodyBytes) }

func bodyUpTo(r *http.Request, limit int) ([]byte, error) {
	if r.ContentLength > int64(limit) {
		return nil, TooLarge(limit)
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, int64(limit)+1))
	switch {
	case err != nil:
		return nil, arenaerr.Validation.Errorf("the request body did not arrive whole: %w", err)
	case len(body) > limit:
		return nil, TooLarge(limit)
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF")), nil
}

// Read decodes a request's JSON object, whatever its content type says. An empty
// body is {}. After an error that is a [Mismatch], the other fields are filled.
func Read(r *http.Request, into any) error { return ReadUpTo(r, maxBodyBytes, into) }

// ReadUpTo is [Read] for a body of up to limit bytes.
func ReadUpTo(r *http.Request, limit int, into any) error {
	body, err := bodyUpTo(r, limit)
	if body = bytes.TrimSpace(body); err != nil || len(body) == 0 {
		return err
	}
	if err := registry.CheckJSON(body); err != nil {
		return arenaerr.From(err, arenaerr.Validation).Code.Errorf("the request body cannot be read as JSON: %w", err)
	}
	if body[0] != '{' {
		return arenaerr.Validation.Errorf("the request body must be a JSON object")
	}
	err = json.Unmarshal(body, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &arenaerr.Error{Code: arenaerr.Validation, Message: mismatch.Field + " cannot be a JSON " + mismatch.Value, Cause: err}
	}
	return err
}

// Mismatch reports whether err only says that a field has the wrong type.
func Mismatch(err error) bool {
	return errors.As(err, new(*json.UnmarshalTypeError))
}

// MaxDrainBytes is how much of a refused request's body is read and dropped.
const MaxDrainBytes = 64 << 20

// Drain comes before a refusal: a client that is cut off while it sends sees a reset,
// and not the reason.
func Drain(r *http.Request) { _, _ = io.CopyN(io.Discard, r.Body, MaxDrainBytes) }
