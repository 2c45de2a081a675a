package kit

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
)

// A sub-agent's questions and approvals are asked again by a call of this tool in
// the parent's session. So the parent's clients see them, with no new protocol.
const (
	relayName   = "ask_for_subagent"
	relayPrefix = "relay-" // of its calls' ids
)

type relayArgs struct {
	Name string `json:"taskName"`
}

// relayTool takes the request from the kit and not from its arguments, so that no caller can make one up.
func (k *Kit) relayTool() *executor.Tool {
	tool := executor.Func(relayName, "Puts a sub-agent's question to the user.", func(ctx context.Context, args relayArgs) (string, error) {
		original, found := k.relayed.Load(executor.CallFrom(ctx).ID)
		if !found {
			return "", executor.Unknown(relayName)
		}
		return "settled", agent.Relay(ctx, credited(original.(agent.Request).InputRequested, args.Name))
	})
	tool.Source, tool.Hints.WidgetOnly, tool.Hints.ReadOnly, tool.Hints.Timeout = "builtin", true, true, -1
	return tool
}

// credited returns a request that says who asks.
func credited(request entry.InputRequested, name string) entry.InputRequested {
	asks := "The sub-agent " + name + " asks: "
	request.Questions = slices.Clone(request.Questions)
	for i := range request.Questions {
		request.Questions[i].Question = asks + request.Questions[i].Question
	}
	if request.Approval != nil {
		request.Approval = new(*request.Approval)
		request.Approval.Decision.Reason = asks + request.Approval.Decision.Reason
	}
	return request
}

// Original returns the sub-agent's request that one of its parent's stands for, or
// else the request itself. Either may be answered, and settles both. It is NotFound
// if the sub-agent no longer waits in this process.
func (k *Kit) Original(_ context.Context, request agent.Request) (agent.Request, error) {
	if original, found := k.relayed.Load(request.CallID); found {
		return original.(agent.Request), nil
	} else if strings.HasPrefix(request.CallID, relayPrefix) && request.Origin.Kind == executor.FromHost {
		return request, arenaerr.NotFound.Errorf("the sub-agent no longer waits for this answer")
	}
	return request, nil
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
					if err := k.relay(open, parent, child, name, body); open.Err() == nil && !errors.Is(err, arenaerr.Conflict) {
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

func (k *Kit) relay(ctx context.Context, parent, child *agent.Session, name string, request entry.InputRequested) error {
	before, err := parent.Snapshot(ctx)
	if err != nil {
		return err
	}
	params, _ := json.Marshal(relayArgs{name}) // a string
	call := runtime.Call{ID: relayPrefix + uuid.NewString(), Name: relayName, Params: params}
	k.relayed.Store(call.ID, agent.Request{Session: child.ID(), Time: time.Now(), InputRequested: request})
	defer k.relayed.Delete(call.ID)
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
