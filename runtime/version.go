package runtime

import (
	"cmp"
	"runtime/debug"
	"strings"
)

const modulePath = "github.com/arena/arena"

// Version returns the version of Arena that Go recorded in this program, such as
// "1.2.0", or "(devel)" for a build that has none.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
			if version := cmp.Or(module.Replace, module).Version; module.Path == modulePath && version != "" {
				return strings.TrimPrefix(version, "v")
			}
		}
	}
	return "(devel)"
}
