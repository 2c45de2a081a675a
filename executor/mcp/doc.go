// Package mcp makes the tools of MCP servers into Arena's tools, and their MCP Apps
// into governed widgets.
//
//	pins := trust.New(store)
//	config := mcp.Load(ctx, mcp.LoadOptions{Home: home, Workspace: project, Pins: pins})
//	servers, err := mcp.Connect(ctx, mcp.Options{
//		Servers: config.Servers, Tools: rt.Tools(), Widgets: rt.WidgetTypes(), Pins: pins,
//	})
//	defer servers.Close()
//
// Servers connect in the background and are restarted when they fail. A call is
// never sent again because its connection broke. Whatever is wrong with one entry,
// server, tool or view is a Diagnostic, and spoils nothing else.
package mcp

import "time"

// The limits, which docs/mcp.md lists.
const (
	maxConfigBytes     = 256 << 10
	maxMessageBytes    = 16 << 20
	maxTools           = 1000
	maxPages           = 100
	maxDefinitionBytes = 256 << 10
	maxNameBytes       = 128 // a tool's name is also that of its widget type
	maxViews           = 64
	maxViewBytes       = 8 << 20
	maxDiagnostics     = 100
	maxNoteBytes       = 4 << 10 // a diagnostic, a report of progress, the text of a question
	maxStderrBytes     = 16 << 10
	maxRounds          = 10 // of one request that asks for input
	maxFields          = 50
	maxTries           = 3 // to fill in a form

	defaultStartTimeout = time.Minute
	firstRetry          = 250 * time.Millisecond
	lastRetry           = 30 * time.Second
	listPause           = 50 * time.Millisecond // between listings, however often a server announces changes
	trustPoll           = time.Second           // while a change awaits the user
	stopGrace           = 2 * time.Second
)
