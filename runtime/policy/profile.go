package policy

// The profiles that the default rules tell apart: values of runtime.Scope.Profile.
const (
	Chat        = "chat"        // a chat session, in its own copy of the workspace
	Headless    = "headless"    // arena -p and /query, with nobody to ask
	Interactive = "interactive" // the terminal and the daemon, in the real folder
	Gateway     = "gateway"     // an MCP client, in the real folder
)
