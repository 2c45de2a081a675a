package entry

import (
	"encoding/json"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

// CallInvoked says that a call has entered the pipeline.
type CallInvoked struct {
	CallID string          `json:"callId"`
	Name   string          `json:"name"`
	Origin executor.Origin `json:"origin"`
	Params json.RawMessage `json:"params,omitempty"` // a model's are in its StepEnded
}

// CallReached says that a model's call is now the first of its step without a
// result. Calls that overlap are so reported one after another.
type CallReached struct {
	CallID string `json:"callId"`
	Name   string `json:"name"`
}

// CallStarted is the last thing recorded before a tool runs.
type CallStarted struct {
	CallID     string           `json:"callId"`
	Decision   runtime.Decision `json:"decision"`
	AnsweredBy string           `json:"answeredBy,omitempty"`
}

// CallEnded is a call's one result. That of a model's call joins the history.
type CallEnded struct {
	CallID string          `json:"callId"`
	Name   string          `json:"name"`
	Origin executor.Origin `json:"origin"`
	// Result lacks what stands elsewhere: its images, text that only repeats its
	// data, and for a model's call, its widgets' props.
	Result executor.ToolResult `json:"result"`
	Images []string            `json:"images,omitempty"` // references to the result's images
	// Cut says that the call was stopped with its turn or its process.
	Cut bool `json:"cut,omitempty"`
}

// Output returns the result as the model reads it: the data of a call that has
// some, or an object with a status.
func (c CallEnded) Output() json.RawMessage {
	result := c.Result
	if result.Error == nil && result.Data != nil {
		return result.Data
	}
	var output struct {
		Status      string          `json:"status"`
		Message     string          `json:"message,omitempty"`
		Code        arenaerr.Code   `json:"code,omitempty"`
		Tool        string          `json:"tool,omitempty"`
		Error       string          `json:"error,omitempty"`
		Interrupted bool            `json:"interrupted,omitempty"`
		Output      json.RawMessage `json:"output,omitempty"`
		Text        string          `json:"text,omitempty"`
		Widgets     []string        `json:"widgets,omitempty"`
	}
	switch {
	case result.Error == nil:
		output.Status, output.Text = "success", result.StructuredContent.Text()
		for _, config := range result.StructuredContent.Widgets() {
			output.Widgets = append(output.Widgets, config.ID)
		}
	case c.Cut:
		output.Status, output.Tool, output.Error, output.Interrupted = "error", c.Name, result.Error.Error(), true
	default:
		output.Status, output.Message, output.Code = "error", result.Error.Error(), result.Error.Code
	}
	output.Output = result.Data
	encoded, _ := marshal(output) // strings, and JSON that has been encoded before
	return encoded
}

// InputRequested says that a call waits for a person.
type InputRequested struct {
	RequestID string              `json:"requestId"`
	CallID    string              `json:"callId"`
	Name      string              `json:"name"`
	Origin    executor.Origin     `json:"origin"`
	Questions []executor.Question `json:"questions"`
	Approval  *Approval           `json:"approval,omitempty"` // set if the policy asks, and not the tool
	// ClientParams, if set, are the arguments of a tool that the client executes.
	// There are no questions then, and ResultSupplied ends the request.
	ClientParams json.RawMessage `json:"clientParams,omitempty"`
	// Durable says that no process need stay for the answer.
	Durable bool `json:"durable,omitempty"`
	// Relayed says that it stands for a request of another session, such as a sub-agent.
	Relayed bool `json:"relayed,omitempty"`
}

// ForPerson tells a question or an approval from a call that a client executes.
func (r InputRequested) ForPerson() bool { return r.ClientParams == nil }

// Approval is exactly what a person is asked to allow, once.
type Approval struct {
	Source   string           `json:"source,omitempty"` // of the tool
	Params   json.RawMessage  `json:"params"`
	Decision runtime.Decision `json:"decision"`
	Expires  time.Time        `json:"expires"`
}

// InputAnswered settles a request.
type InputAnswered struct {
	RequestID string            `json:"requestId"`
	CallID    string            `json:"callId"`
	Answers   []executor.Answer `json:"answers"` // in the questions' order
	By        string            `json:"by,omitempty"`
}

// InputWithdrawn ends a request that its running tool no longer waits for.
type InputWithdrawn struct {
	RequestID string `json:"requestId"`
	CallID    string `json:"callId"`
}

// ResultSupplied holds what a client's own tool gave. It may come before the call
// has asked for it.
type ResultSupplied struct {
	CallID  string          `json:"callId"`
	Output  json.RawMessage `json:"output,omitempty"`
	Failure string          `json:"failure,omitempty"` // empty on success
}

// Audited is the line of the audit trail for one call. It outlives its session,
// so it holds no result, and its arguments are shortened and free of secrets.
type Audited struct {
	CallID     string           `json:"callId"`
	Name       string           `json:"name"`
	Params     json.RawMessage  `json:"params"`
	Origin     executor.Origin  `json:"origin"`
	User       string           `json:"user,omitempty"`
	Profile    string           `json:"profile,omitempty"`
	Decision   runtime.Decision `json:"decision,omitzero"`
	AnsweredBy string           `json:"answeredBy,omitempty"`
	// Outcome is "success", the code of the failure, or "unknown" for a call that
	// was running when its process died.
	Outcome    string  `json:"outcome"`
	DurationMS float64 `json:"durationMs"`
}

func (CallInvoked) kind() string    { return "call.invoke" }
func (CallReached) kind() string    { return "call.reach" }
func (CallStarted) kind() string    { return "call.start" }
func (CallEnded) kind() string      { return "call.end" }
func (InputRequested) kind() string { return "input.request" }
func (InputAnswered) kind() string  { return "input.answer" }
func (InputWithdrawn) kind() string { return "input.withdraw" }
func (ResultSupplied) kind() string { return "input.supply" }
func (Audited) kind() string        { return "audit" }
