// Package confine has the kernel's side of the sandbox. A helper, which is this
// binary executed again, carries out a [Plan] and then becomes the command.
package confine

// The Landlock versions that brought what the sandbox uses.
const (
	abiRefer    = 2 // Linux 5.19: without it, no file can move to another folder
	abiTruncate = 3 // Linux 6.2
	abiIoctl    = 5 // Linux 6.10
	abiScopes   = 6 // Linux 6.12
	abiUnix     = 9
)

// Features are what the system offers.
type Features struct {
	ABI           int  // Landlock's version
	Mounts        bool // the helper gets a mount namespace of its own
	UserNamespace bool // which it needs a user namespace for
}

// ScopesSignals reports whether Landlock keeps signals inside the sandbox.
func (f Features) ScopesSignals() bool { return f.ABI >= abiScopes }

// Plan is how to confine one command.
type Plan struct {
	Features
	Dir                string
	Env                []string
	Readable, Writable []string // real paths
	Network            bool
	InertSockets       bool
}
