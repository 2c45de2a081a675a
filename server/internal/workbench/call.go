package workbench

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/widget"
)

const (
	maxCallIDBytes = 128
	maxNameBytes   = 256
)

// Call is a client's request to run a tool. It has no say in the call's origin.
type Call struct {
	ID     string          `json:"callId"` // the client's own
	Name   string          `json:"name"`
	Params json.RawMessage `json:"params"`
}

// Failure is a call's error as clients see it, without its context and causes.
type Failure struct {
	Code    arenaerr.Code `json:"code"`
	Message string        `json:"message"`
}

// FailureOf returns nil for nil.
func FailureOf(err *arenaerr.Error) *Failure {
	if err == nil {
		return nil
	}
	return &Failure{err.Code, err.Message}
}

type callResult struct {
	Success    bool            `json:"success"`
	Data       json.RawMessage `json:"data,omitempty"`
	Error      *Failure        `json:"error,omitempty"`
	Content    widget.Content  `json:"structuredContent"`
	Files      []executor.File `json:"files,omitempty"`
	CallID     string          `json:"callId"`
	ToolCallID string          `json:"toolCallId"`
}

// ServeCall reads a call, has run make it, and answers with its result or that it
// is pending. Run also returns the id that the call has in the log.
func ServeCall(w http.ResponseWriter, r *http.Request, run func(context.Context, Call) (string, runtime.ToolResult)) error {
	var call Call
	switch err := httpjson.Read(r, &call); {
	case err != nil:
		return err
	case call.Name == "" || len(call.Name) > maxNameBytes:
		return arenaerr.Validation.Errorf("name must be that of a tool, of at most %d bytes", maxNameBytes)
	case len(call.ID) > maxCallIDBytes:
		return arenaerr.Validation.Errorf("callId is at most %d bytes", maxCallIDBytes)
	}
	call.ID = cmp.Or(call.ID, uuid.NewString())
	// A reload must not cut a tool short: the client asks again under the same id.
	id, result := run(context.WithoutCancel(r.Context()), call)
	switch err := result.Error; {
	case err != nil && err.Code == arenaerr.Waiting:
		return httpjson.Reply(w, http.StatusAccepted, object{"status": "pending", "callId": call.ID, "toolCallId": id})
	case err != nil && refused(err):
		return err
	}
	return httpjson.Reply(w, http.StatusOK, callResult{
		result.Success, result.Data, FailureOf(result.Error), result.StructuredContent, result.Files, call.ID, id,
	})
}

// refused tells a call that its grant or its session did not take from one that failed.
func refused(err *arenaerr.Error) bool {
	if err.Context["rule"] == runtime.GrantRule {
		return true
	}
	if _, finished := err.Context["callId"]; finished { // the pipeline marks its results
		return false
	}
	switch err.Code {
	case arenaerr.Denied, arenaerr.Cancelled, arenaerr.Interrupted: // how a session ends a call that it had taken
		return false
	}
	return true
}
