package arenatest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

// SampleCall is a call that succeeds, however often it is made.
type SampleCall struct {
	Name   string
	Params json.RawMessage // empty is {}
}

func (s SampleCall) params() json.RawMessage {
	if len(s.Params) == 0 {
		return json.RawMessage("{}")
	}
	return bytes.Clone(s.Params)
}

// TestExecutor checks that an executor keeps the contract of
// [executor.ToolExecutor]. Setup returns a fresh one for each subtest. The samples
// really run, several times and at once; there must be at least one. The tools
// are also called with arguments that they cannot expect. Use the race detector.
func TestExecutor(t *testing.T, setup func(t *testing.T) executor.ToolExecutor, samples ...SampleCall) {
	t.Helper()
	if len(samples) == 0 {
		t.Fatal("TestExecutor needs at least one sample call")
	}
	eachSample := func(check func(*testing.T, executor.ToolExecutor, SampleCall) error) func(*testing.T) error {
		return func(t *testing.T) (err error) {
			subject := setup(t)
			for _, sample := range samples {
				if broken := promptly(func() error { return check(t, subject, sample) }); broken != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", sample.Name, broken))
				}
			}
			return err
		}
	}
	runClauses(t,
		clause{"refuses an unknown name", func(t *testing.T) error { return refusesUnknownName(t, setup(t)) }},
		clause{"succeeds in a runtime", eachSample(succeedsInRuntime)},
		clause{"leaves params alone", eachSample(leavesParamsAlone)},
		clause{"survives odd arguments", eachSample(survivesOddArguments)},
		clause{"returns once cancelled", eachSample(returnsOnceCancelled)},
		clause{"takes calls at once", eachSample(takesCallsAtOnce)},
	)
}

func refusesUnknownName(t *testing.T, subject executor.ToolExecutor) error {
	return promptly(func() error {
		if _, err := subject.Execute(t.Context(), "arenatest_no_such_tool", json.RawMessage("{}")); !errors.Is(err, arenaerr.UnknownTool) {
			return fmt.Errorf("want the error of executor.Unknown, got: %w", err)
		}
		return nil
	})
}

func succeedsInRuntime(t *testing.T, subject executor.ToolExecutor, sample SampleCall) error {
	rt, err := runtime.New(runtime.Options{ToolExecutor: subject})
	if err != nil {
		return err
	}
	return rt.ExecuteTool(t.Context(), sample.Name, sample.params()).Err()
}

func leavesParamsAlone(t *testing.T, subject executor.ToolExecutor, sample SampleCall) error {
	params := sample.params()
	_, _ = subject.Execute(t.Context(), sample.Name, params) // another clause judges the result
	if !bytes.Equal(params, sample.params()) {
		return fmt.Errorf("params became %q", params)
	}
	return nil
}

// survivesOddArguments sends only what a runtime would let through.
func survivesOddArguments(t *testing.T, subject executor.ToolExecutor, sample SampleCall) error {
	mux, err := executor.NewMux(subject)
	if err != nil {
		return err
	}
	route, _ := mux.Route(sample.Name)
	for _, odd := range []string{`{}`, `[]`, `7`, `"text"`, `{"arenatest":[null]}`} {
		if params := json.RawMessage(odd); route.Tool == nil || route.Tool.CheckArguments(params) == nil {
			_, _ = subject.Execute(t.Context(), sample.Name, params) // it may fail, but not panic
		}
	}
	return nil
}

func returnsOnceCancelled(t *testing.T, subject executor.ToolExecutor, sample SampleCall) error {
	_, _ = subject.Execute(endedContext(t), sample.Name, sample.params()) // it may succeed or fail
	return nil
}

func takesCallsAtOnce(t *testing.T, subject executor.ToolExecutor, sample SampleCall) error {
	failures := make([]error, 8)
	var group sync.WaitGroup
	for i := range failures {
		group.Go(func() {
			failures[i] = promptly(func() error {
				return executor.Normalize(subject.Execute(t.Context(), sample.Name, sample.params())).Err()
			})
		})
	}
	group.Wait()
	return errors.Join(failures...)
}
