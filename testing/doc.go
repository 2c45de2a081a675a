// Package arenatest is the kit that Arena is tested with, for hosts to test with too.
//
//	import arenatest "github.com/arena/arena/testing"
//
// It has fakes ([Executor], [WidgetRuntime], [Journal], [ModelServer]), a
// [Recorder] of events, generators for rapid properties, and contract suites to
// run against a host's own parts: [TestExecutor], [TestWidgetRuntime] and
// [TestStore]. Nothing in it sleeps to let work settle.
package arenatest
