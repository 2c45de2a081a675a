package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
)

// clientSource is the source of the tools that a client executes.
const clientSource = "client"

const (
	maxClientTools       = 128
	maxClientToolsBytes  = 1 << 20
	maxClientResultBytes = 4 << 20
)

// Supply gives the model's call of a client tool its result: JSON, a failure, or
// both. The calls of one reply may be supplied in any order. Any other call, and
// one that has its result, is a Conflict.
func (s *Session) Supply(ctx context.Context, result entry.ResultSupplied) error {
	result, err := checkResult(result)
	if err == nil {
		_, err = s.command(ctx, command{Supply: &result})
	}
	return err
}

// Supersede is Submit for a user who has moved on: it cancels the turn that is open.
// If that turn waits for one of the results, the call still gets it. A message that is
// refused, or that the session has seen, changes nothing.
func (s *Session) Supersede(ctx context.Context, prompt Prompt, results ...entry.ResultSupplied) (Receipt, error) {
	before, err := s.Snapshot(ctx)
	if err != nil {
		return Receipt{}, err
	}
	var last *entry.ResultSupplied
	for _, given := range results {
		if slices.ContainsFunc(before.Pending, func(r Request) bool { return r.CallID == given.CallID && !r.ForPerson() }) {
			if given, err = checkResult(given); err != nil {
				return Receipt{}, err
			}
			last = &given
		}
	}
	receipt, err := s.Enqueue(ctx, prompt)
	if err != nil || before.Turn == nil || receipt.Start <= before.Seq {
		return receipt, err
	}
	ctx = context.WithoutCancel(ctx) // or the message would wait for ever
	if last != nil {
		if _, err := s.command(ctx, command{LastSupply: last}); err != nil && !errors.Is(err, arenaerr.Conflict) {
			return receipt, err
		}
	}
	_, err = s.cancel(ctx, before.Turn.ID)
	return receipt, err
}

// supplyLastLocked cancels under the same lock, so that the turn cannot go on in between.
func (l *live) supplyLastLocked(result entry.ResultSupplied) error {
	if err := l.supplyLocked(result); err != nil {
		return err
	}
	return l.cancelLocked(l.state.turn.id)
}

// checkResult returns a result as the log will give it back.
func checkResult(given entry.ResultSupplied) (result entry.ResultSupplied, err error) {
	if len(given.Output)+len(given.Failure) > maxClientResultBytes {
		return result, arenaerr.Limit.Errorf("a tool's result is at most %d MB", maxClientResultBytes>>20)
	}
	result = entry.ResultSupplied{CallID: given.CallID, Failure: tidy(given.Failure)}
	if len(given.Output) > 0 {
		if err := registry.CheckJSON(given.Output); err != nil {
			return result, arenaerr.Validation.Errorf("a tool's output must be JSON, such as a quoted string: %w", err)
		}
		result.Output = bytes.Clone(given.Output)
	}
	return result, nil
}

func (l *live) supplyLocked(result entry.ResultSupplied) error {
	c := l.state.call(result.CallID)
	if c == nil || c.Origin != byModel || c.supplied != nil ||
		!slices.ContainsFunc(l.state.clientTools, func(tool registry.Descriptor) bool { return tool.Name == c.Name }) {
		return arenaerr.Conflict.Errorf("no call %.200q waits for a result from the client", result.CallID)
	}
	return l.appendLocked(c.turn, result)
}

// checkClientTools returns what is kept of a client's descriptors. It cannot give
// itself a source or hints, by which a policy would judge it.
func (s *Session) checkClientTools(given []registry.Descriptor, equipment *equipment) (kept []registry.Descriptor, err error) {
	if len(given) == 0 {
		return nil, nil
	}
	if len(given) > maxClientTools || descriptorBytes(given) > maxClientToolsBytes {
		return nil, arenaerr.Limit.Errorf("a client may bring %d tools, of %d MB together", maxClientTools, maxClientToolsBytes>>20)
	}
	own := join(s.host.Tools(), s.host.finder, equipment.Tools)
	for _, tool := range given {
		if _, taken := own.Route(tool.Name); taken {
			return nil, arenaerr.Conflict.Errorf("the session has a tool %.200q already: give the client's another name", tool.Name)
		}
		kept = append(kept, registry.Descriptor{
			Name: tool.Name, Description: tidy(tool.Description), Parameters: bytes.Clone(tool.Parameters),
			Source: clientSource, Hints: registry.Hints{Reentrant: true},
		})
	}
	if _, err := clientTools(kept); err != nil {
		return nil, arenaerr.Validation.Errorf("the client's tools: %w", err)
	}
	return kept, nil
}

func clientTools(descriptors []registry.Descriptor) (*executor.Mux, error) {
	if len(descriptors) == 0 {
		return nil, nil
	}
	return executor.NewMux(executor.Describe(executor.Switch(awaitClient), descriptors...))
}

// awaitClient waits as a question does, until the log has the call's result.
func awaitClient(ctx context.Context, name string, _ json.RawMessage) (any, error) {
	call := executor.CallFrom(ctx)
	if call.Origin != byModel {
		return nil, executor.Unknown(name)
	}
	if _, err := call.Ask(ctx, nil); err != nil {
		return nil, err
	}
	var result *entry.ResultSupplied
	session, _ := ctx.Value(journalKey{}).(journal)
	session.read(func(st *state) {
		if c := st.call(call.ID); c != nil {
			result = c.supplied
		}
	})
	if result == nil {
		return nil, arenaerr.Execution.Errorf("no client is there to run %s", name)
	}
	return outputOf(result)
}

func outputOf(result *entry.ResultSupplied) (output any, err error) {
	if result.Output != nil {
		output = result.Output
	}
	if result.Failure != "" {
		return output, arenaerr.Execution.Errorf("%s", result.Failure)
	}
	return output, nil
}

func descriptorBytes(tools []registry.Descriptor) (size int) {
	for i := range tools {
		size += len(tools[i].Name) + len(tools[i].Description) + len(tools[i].Parameters)
	}
	return size
}
