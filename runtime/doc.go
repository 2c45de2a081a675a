// Package runtime is the one pipeline that every tool call goes through:
//
//	look up → validate → policy → approval → execute → normalise → widgets
//
// A host needs no server, model or database to use it: [New] takes an executor,
// and [Runtime.ExecuteTool] returns a [ToolResult]. A call that fails is a
// result with a coded error, never a panic.
//
// Each call publishes one [ToolInvoked] and, later, one [ToolFinished]. Between
// them come a [ToolStarted] if it reaches its executor, any [ToolProgress], and
// the events of its widgets.
package runtime
