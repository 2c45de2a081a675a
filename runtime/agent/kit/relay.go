package kit

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
)

// A sub-agent's questions and approvals are asked again by a call of this tool in
// the parent's session. So every client of the parent sees them, with no new protocol.
const (
	relayName   = "ask_for_subagent"
	relayPrefix = "relay:"
)

type relayArgs struct {
	Questions []executor.Question `json:"questions"`
}

func relayTool() *executor.Tool {
	tool := executor.Func(relayName, "Puts a sub-agent's question to the user.", func(ctx context.Context, args relayArgs) (executor.Answers, error) {
		call := executor.CallFrom(ctx)
		if call.Origin.Kind != executor.FromHost {
			return executor.Skipped(), executor.Unknown(relayName)
		}
		return call.Ask(ctx, args.Questions)
	})
	tool.Parameters, tool.Returns, tool.Source = json.RawMessage(`{"type": "object"}`), nil, "builtin"
	tool.Hints.WidgetOnly, tool.Hints.ReadOnly, tool.Hints.Timeout = true, true, -1
	return tool
}

// Original returns the sub-agent's request that one of its parent's stands for, or
// else the request itself. Either may be answered, and settles both. It is NotFound
// if the sub-agent waits no longer.
func (k *Kit) Original(ctx context.Context, request agent.Request) (agent.Request, error) {
	address, relayed := strings.CutPrefix(request.CallID, relayPrefix)
	if !relayed || request.Name != relayName || request.Origin.Kind != executor.FromHost {
		return request, nil
	}
	childID, requestID, _ := strings.Cut(address, ":")
	child, err := k.host.Open(ctx, childID)
	if err != nil {
		return request, err
	}
	now, err := child.Snapshot(ctx)
	if err != nil {
		return request, err
	}
	if i := slices.IndexFunc(now.Pending, func(r agent.Request) bool { return r.RequestID == requestID }); i >= 0 {
		return now.Pending[i], nil
	}
	return request, arenaerr.NotFound.Errorf("the sub-agent no longer waits for this answer")
}

// relayRequests puts each request of a child to its parent's user, until ctx ends.
func (k *Kit) relayRequests(ctx context.Context, parent, child *agent.Session, name string) {
	var relays sync.WaitGroup
	defer relays.Wait()
	withdraw := map[string]func(){} // by call, which has one request at a time
	settled := func(callID string) {
		if cancel := withdraw[callID]; cancel != nil {
			cancel()
			delete(withdraw, callID)
		}
	}
	for entries := range child.Follow(ctx, 0) {
		for _, e := range entries {
			switch body := e.Body.(type) {
			case entry.InputRequested:
				open, cancel := context.WithCancel(ctx)
				withdraw[body.CallID] = cancel
				relays.Go(func() {
					if err := relay(open, parent, child, name, body); open.Err() == nil && !errors.Is(err, arenaerr.Conflict) {
						k.report("relaying a sub-agent's question", parent.ID(), err)
					}
				})
			case entry.InputAnswered:
				settled(body.CallID)
			case entry.InputWithdrawn:
				settled(body.CallID)
			case entry.CallEnded:
				settled(body.CallID)
			}
		}
	}
}

func relay(ctx context.Context, parent, child *agent.Session, name string, request entry.InputRequested) error {
	before, err := parent.Snapshot(ctx)
	if err != nil {
		return err
	}
	questions := slices.Clone(request.Questions)
	for i := range questions {
		questions[i].Question = "The sub-agent " + name + " asks: " + questions[i].Question
	}
	params, _ := json.Marshal(relayArgs{questions}) // strings and booleans
	call := runtime.Call{ID: relayPrefix + child.ID() + ":" + request.RequestID, Name: relayName, Params: params}
	result := parent.Call(ctx, call)
	if err := ctx.Err(); err != nil {
		return err
	}
	for e, err := range parent.Entries(ctx, before.Seq, 0) { // only the log says who answered
		if err != nil {
			return err
		}
		if answered, ok := e.Body.(entry.InputAnswered); ok && answered.RequestID == call.ID {
			if len(answered.Answers) == 0 {
				return child.Skip(ctx, request.RequestID, answered.By)
			}
			return child.Answer(ctx, request.RequestID, answered.Answers, answered.By)
		}
	}
	return errors.Join(result.Err(), child.Skip(ctx, request.RequestID, ""))
}
