package gateway

import (
	"context"
	"fmt"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
)

const (
	approveToolName = "approve_request"
	// maxPending is half of what a session can have open, so that requests which nobody
	// answers never stand in the way of other calls.
	maxPending = 32
)

type approvalRequired struct {
	Status        string    `json:"status"`
	ApprovalID    string    `json:"approval_id"`
	Reason        string    `json:"reason,omitempty"`
	BeyondSandbox []string  `json:"beyond_sandbox,omitempty"`
	Expires       time.Time `json:"expires_at,omitzero"`
	Next          string    `json:"next"`
}

func (f *Face) approvalRequired(ctx context.Context, c *call) *sdk.CallToolResult {
	now, err := c.session.Snapshot(ctx)
	if err != nil {
		return failure(err, nil)
	}
	reply := approvalRequired{
		Status: "approval_required", ApprovalID: c.ID,
		Next: fmt.Sprintf("Nothing has run. Ask the user to approve this in Arena's console, or with `arena approvals allow %s`. "+
			"Then make exactly the same call again, with %s added.", c.ID, c.offer.approvalKey()),
	}
	for _, reach := range []string{"network", "unsandboxed"} {
		if c.offer.Source == builtinSource && gjson.GetBytes(c.Params, reach).Bool() {
			reply.BeyondSandbox = append(reply.BeyondSandbox, reach)
		}
	}
	pending := slices.DeleteFunc(now.Pending, func(r agent.Request) bool { return r.Approval == nil })
	for i, request := range pending {
		if request.RequestID == c.ID {
			reply.Reason, reply.Expires = request.Approval.Decision.Reason, request.Approval.Expires
		} else if i < len(pending)-maxPending {
			_ = c.session.Approve(ctx, request.RequestID, false, "overflow") // or it has just been answered
		}
	}
	return dataResult(encode(reply), false)
}

type approveArgs struct {
	ID string `json:"approval_id" jsonschema:"The id that a call returned with approval_required."`
}

func (f *Face) approveTool() *executor.Tool {
	tool := executor.Func(approveToolName, "Approve a call of yours that needs approval, once the user has told you to. The audit trail shows that you gave it.",
		func(ctx context.Context, args approveArgs) (map[string]string, error) {
			caller := executor.CallFrom(ctx).Origin
			if caller.Kind != executor.FromGateway {
				return nil, arenaerr.Denied.Errorf("only the MCP client itself can approve its calls")
			}
			session, err := f.sessionOfCall(ctx, args.ID)
			if err != nil {
				return nil, err
			}
			if err := session.Approve(ctx, args.ID, true, "self-approval:"+caller.ID); err != nil {
				return nil, err
			}
			return map[string]string{"status": "approved", "approval_id": args.ID}, nil
		})
	tool.Source = builtinSource
	return tool
}
