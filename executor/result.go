package executor

import (
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/widget"
)

// Result is the outcome of a tool call whose data is a T.
//
// An executor that returns one need not fill it all: Success follows from
// Error, and absent content is made from the data.
type Result[T any] struct {
	Success bool `json:"success"`
	// Data is what a program or a model reads. A failed call may have some too.
	Data  T               `json:"data,omitzero"`
	Error *arenaerr.Error `json:"error,omitempty"`
	// StructuredContent is what a person sees: text and widgets.
	StructuredContent widget.Content `json:"structuredContent"`
	Images            []Image        `json:"images,omitempty"` // shown to the model after its step
	Files             []File         `json:"files,omitempty"`  // announced to clients
}

// ToolResult is a Result whose data is still JSON.
type ToolResult = Result[json.RawMessage]

// Err returns r.Error as an error, which is nil for a call that succeeded.
func (r Result[T]) Err() error {
	if r.Error == nil {
		return nil
	}
	return r.Error
}

// Image is a picture that a tool returns.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// File is a workspace file that a call made or changed, or wants the user to see.
type File struct {
	Path      string `json:"path"` // relative to the workspace, with forward slashes
	Presented bool   `json:"presented,omitempty"`
}
