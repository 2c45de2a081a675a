package script

import (
	"context"
	"fmt"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script/internal/bundle"
	"github.com/arena/arena/executor/script/internal/wire"
)

// noDeadline turns off the runtime's deadline, which would also count the wait
// for an approval. The pool keeps a script's time, and each inner call has its own.
const noDeadline = -1

const runScriptDescription = `Runs JavaScript that calls your other tools, and gives you only what it returns. ` +
	`Use it when a job takes many calls (the same step for each of many files or records), when one call feeds the next, ` +
	`when you need a small part of a large result, or for exact arithmetic. ` +
	`For one or two calls, or when you must read a result to decide what comes next, call the tools directly.

The code is the body of an async function: use await, and return the answer as a string or JSON value.
- await tools.name(args), or tools["some-name"](args), takes the tool's usual arguments and gives its data, or its text if it has no data. If you do not know the shape of a result, return one sample first.
- Promise.all runs calls in parallel.
- A call that fails throws an Error with a code, such as "denied" or "validation". Catch it to carry on. Calls that have run are not undone.
- The usual permissions hold for each call, and the user may be asked.
- There is no import, require, fetch or file access, and nothing is kept between runs. console.log is shown only if the script fails.
- Limits: %d calls, and %s of running, not counting the wait for tools.

Example, with a tool named lookup:
const rows = await Promise.all(["a", "b", "c"].map(id => tools.lookup({ id })));
return rows.filter(row => row.overdue).map(row => row.id);`

type runScriptArguments struct {
	Code string `json:"code" jsonschema:"the body of an async JavaScript function, which returns the answer"`
}

// Tool returns the tool run_script, with which a model does a job of many
// calls in one step. Each of them goes through the pipeline.
func Tool(pool *Pool) *executor.Tool {
	description := fmt.Sprintf(runScriptDescription, pool.options.MaxCalls, pool.options.Timeout)
	tool := executor.Func("run_script", description, func(ctx context.Context, in runScriptArguments) (executor.ToolResult, error) {
		return pool.call(ctx, &job{file: bundle.BodyFile, order: wire.Message{Op: wire.Evaluate, Text: in.Code}})
	})
	tool.Source, tool.Hints.Timeout = "script", noDeadline
	return tool
}
