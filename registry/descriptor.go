package registry

import (
	"encoding/json"
	"time"
)

// Descriptor tells people, models and the pipeline what a tool is.
type Descriptor struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"` // JSON Schema; nil accepts any arguments
	Returns     json.RawMessage `json:"returns,omitempty"`    // JSON Schema of the result's data; nil accepts any
	Source      string          `json:"source,omitempty"`     // who provides the tool; empty is the host
	Hints       Hints           `json:"hints,omitzero"`
}

// Hints tell the pipeline how a tool behaves. The zero value assumes the worst.
type Hints struct {
	// ReadOnly tools change nothing, so neighbouring calls in a model's step overlap.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Destructive tools may delete or overwrite what they did not create.
	Destructive bool `json:"destructive,omitempty"`
	// Reentrant tools do nothing before they ask the user, and so may be started
	// again once the answer is there. Their wait survives a restart.
	Reentrant bool `json:"reentrant,omitempty"`
	// WidgetOnly tools serve a widget's view. Only widgets and the host can call
	// them, and no model is offered them.
	WidgetOnly bool `json:"widgetOnly,omitempty"`
	// WritesFile is the name of the argument that holds the path of a file the
	// tool writes. Calls that name the same file run one after another.
	WritesFile string `json:"writesFile,omitempty"`
	// PowerShell says that the argument "command" may be run by PowerShell, which
	// the policy must then not take for bash.
	PowerShell bool `json:"-"`
	// Timeout replaces the runtime's deadline for a call. Zero keeps that one, and
	// a negative value is none.
	Timeout time.Duration `json:"-"`
	// StopGrace is how long the tool may take to return what it has once its
	// context has ended. Zero is the runtime's short default.
	StopGrace time.Duration `json:"-"`
}
