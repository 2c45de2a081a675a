package server

import "embed"

// The browser code, which "npm run build" makes of web/src.
var (
	//go:embed web/dist
	webFiles embed.FS

	// mcpApp draws the built-in widgets in other MCP hosts. As .html it would be served to browsers.
	//
	//go:embed web/dist/mcp-app.view
	mcpApp string
)
