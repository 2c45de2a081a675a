// Package registry describes tools, finds them, and checks values against their schemas.
package registry
