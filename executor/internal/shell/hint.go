package shell

import (
	"regexp"
	"sync"
)

// What programs print when the sandbox refuses them something.
var (
	networkFailure = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)resolve host|name resolution|EAI_AGAIN|ENOTFOUND|getaddrinfo|(couldn't|could not|failed to|unable to) connect|` +
			`network is unreachable|(connect|listen|bind) EPERM|socket(.*\n){0,4}.*not permitted|not permitted.*socket|reading file://.*/cache/download/`)
	})
	accessFailure = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)permission denied|read-only file system|not permitted|\b(EACCES|EROFS|EPERM)\b`)
	})
)

// SandboxHint says how the sandbox may have caused the failure that a call of
// tool printed, if it looks like that.
func SandboxHint(tool, output string, network bool) string {
	switch {
	case !network && networkFailure().MatchString(output):
		return "The sandbox gave this command no network, not even localhost. If it needs one, call " + tool + " again with network: true."
	case accessFailure().MatchString(output):
		return "This may be the sandbox's doing. A command writes only in the workspace and $TMPDIR, and besides those reads only system folders and toolchains. " +
			"It cannot use sudo or unix sockets, or signal the processes of another call."
	}
	return ""
}
