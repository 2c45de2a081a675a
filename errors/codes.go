package errors

// Code names a kind of failure. Codes are stable: programs may match on them,
// and they appear in stored logs and on the wire. A Code is itself an error, so
// that it can be the target of errors.Is.
type Code string

// The codes that Arena reports.
const (
	Configuration   Code = "configuration"   // options, settings or a registration are wrong
	UnknownTool     Code = "unknown_tool"    // no tool has that name
	Validation      Code = "validation"      // input or output is malformed or breaks its schema
	Execution       Code = "execution"       // the tool returned an error or panicked
	Timeout         Code = "timeout"         // a deadline passed
	Cancelled       Code = "cancelled"       // the caller gave up
	Denied          Code = "denied"          // a policy, a person or a workspace boundary said no
	Widget          Code = "widget"          // a widget could not be mounted, updated or unmounted
	Limit           Code = "limit"           // something is larger, deeper or longer than allowed
	RateLimited     Code = "rate_limited"    // something happens more often than allowed
	Waiting         Code = "waiting"         // the call is set aside until a person answers
	Interrupted     Code = "interrupted"     // the process stopped before the work ended
	NotFound        Code = "not_found"       // no such session, file, widget or request
	Conflict        Code = "conflict"        // it exists already, or has changed since it was read
	Busy            Code = "busy"            // the session is running a turn or has another owner
	Closed          Code = "closed"          // used after Close
	Unauthenticated Code = "unauthenticated" // a credential is absent, wrong or expired
	NoModel         Code = "no_model"        // no model is set up
	Model           Code = "model"           // the model's provider failed
	Storage         Code = "storage"         // the store cannot be read or written
	Corrupt         Code = "corrupt"         // stored data is damaged, or from a newer version
	Internal        Code = "internal"        // a fault in Arena itself
)

// Error returns the code's text.
func (c Code) Error() string { return string(c) }
