package builtin

import (
	"regexp"
	"strings"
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

// sandboxHint says how the sandbox may have caused a failure, if it looks like
// that. After a success only stderr counts, where a pipeline hides an exit code.
func sandboxHint(data bashData, network bool) string {
	output := data.Stderr
	if data.ExitCode == nil || *data.ExitCode != 0 {
		output = strings.Join([]string{data.Stdout, data.Stderr}, "\n")
	}
	switch {
	case !network && networkFailure().MatchString(output):
		return "The sandbox gave this command no network, not even localhost. If it needs one, call bash again with network: true."
	case accessFailure().MatchString(output):
		return "This may be the sandbox's doing. A command writes only in the workspace and $TMPDIR, and besides those reads only system folders and toolchains. " +
			"It cannot use sudo or unix sockets, or signal the processes of another call."
	}
	return ""
}
