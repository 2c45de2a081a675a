package git

import (
	"fmt"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
)

const scopeSchema = `"repository": {"type": "string", "description": "The repository's folder, if it is not the workspace itself."},
	"paths": {"type": "array", "maxItems": 100, "items": {"type": "string", "minLength": 1}, "description": "Only these files or folders, relative to the workspace. They are not patterns."}`

// Tools returns git_status, git_diff and git_log, ready for an [executor.Mux].
func Tools(options Options) []executor.ToolExecutor {
	hints := registry.Hints{ReadOnly: true, Timeout: 2 * maxRunTime, StopGrace: shell.StopTime}
	return []executor.ToolExecutor{
		toolkit.New(registry.Descriptor{
			Name:        "git_status",
			Description: "Get the Git branch, how it stands to its upstream, and the files that are staged, changed, untracked or in conflict.",
			Parameters: toolkit.Object(scopeSchema + `,
				"skip": {"type": "integer", "minimum": 0, "maximum": 1000000000, "description": "How many files to leave out, to read on in a truncated list."}`),
			Hints: hints,
		}, options.status),
		toolkit.New(registry.Descriptor{
			Name:        "git_diff",
			Description: "Get a unified diff of the files that Git tracks: by default, the changes that are not staged. It leaves out .env and key files that paths does not name. For a large change, ask for the summary and then for single paths.",
			Parameters: toolkit.Object(scopeSchema + `,
				"staged": {"type": "boolean", "description": "Show what is staged for the next commit."},
				"revision": {"type": "string", "maxLength": 500, "description": "A commit to compare with, such as HEAD for all uncommitted changes; a range, such as main...topic; or abc123^! for one commit."},
				"summary": {"type": "boolean", "description": "Only count the lines added to and removed from each file."},
				"offset": {"type": "integer", "minimum": 0, "maximum": 1e15, "description": "To read on in a truncated diff: its next_offset, with the other arguments as before."}`),
			Hints: hints,
		}, options.diff),
		toolkit.New(registry.Descriptor{
			Name:        "git_log",
			Description: "List Git commits, newest first.",
			Parameters: toolkit.Object(fmt.Sprintf(`%s,
				"revision": {"type": "string", "maxLength": 500, "description": "A branch, commit or range. The default is HEAD."},
				"limit": {"type": "integer", "minimum": 1, "maximum": %d, "default": %d},
				"skip": {"type": "integer", "minimum": 0, "maximum": 1000000000, "description": "How many of the newest to leave out."}`, scopeSchema, maxCommits, defaultCommits)),
			Hints: hints,
		}, options.log),
	}
}
