// Package script runs JavaScript and TypeScript as tools: the files of a folder,
// and the code that a model gives to run_script.
//
// Scripts run in worker processes, which are the host's own program started
// again. They reach files and the network only through other tools.
//
//	func main() {
//		script.Main()
//		pool, err := script.NewPool(script.Options{})
//		...
//		defer pool.Close()
//		err = tools.Add(script.Tool(pool))
//		folder, err := script.Watch(ctx, pool, script.FolderOptions{Dir: "tools", Tools: tools})
//		...
//		defer folder.Close()
//	}
package script

import (
	"os"
	"sync/atomic"

	"github.com/arena/arena/executor/script/internal/wire"
	"github.com/arena/arena/executor/script/internal/worker"
)

// hooked tells that this program can be a worker. Starting one that cannot would
// run the host a second time.
var hooked atomic.Bool

// Main must be the first call in main, or in TestMain. It returns at once, unless
// this process was started as a worker: then it never does.
func Main() {
	if len(os.Args) == 1 && os.Args[0] == wire.WorkerName {
		worker.Serve()
	}
	hooked.Store(true)
}
