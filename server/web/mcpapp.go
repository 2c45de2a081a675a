package web

import "sync"

// MCPApp returns the page that draws the built-in widgets in other MCP hosts, or ""
// if dist lacks it.
func MCPApp() string { return mcpApp() }

var mcpApp = sync.OnceValue(func() string {
	page, _ := dist.ReadFile("dist/mcp-app.view") // not .html, which would be served to browsers
	return string(page)
})
