package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/trust"
)

func (s *server) pinKey(kind, name string) string {
	key := fmt.Sprintf("%s %q of MCP server %q", kind, name, s.Name)
	if s.File != "" {
		key += " in " + s.File
	}
	return key
}

// accepted reports whether a change has been pinned since it was seen, in any process.
func (s *server) accepted(ctx context.Context, change *trust.Change) (bool, error) {
	still, err := s.client.options.Pins.Check(ctx, change.Key, change.Offered)
	return still == nil && err == nil, err
}

func (s *server) anyAccepted(ctx context.Context) bool {
	pending, err := s.client.options.Pins.Pending(ctx)
	return err == nil && slices.ContainsFunc(s.offer.changes, func(change *trust.Change) bool {
		return !slices.ContainsFunc(pending, func(p trust.Change) bool { return p.Key == change.Key })
	})
}

// settle gets a change trusted, asking the user if need be, and says whether it
// asked. Its errors reach the model, and so quote nothing of the change.
func (s *server) settle(ctx context.Context, change *trust.Change, what string) (asked bool, err error) {
	done, err := s.accepted(ctx, change)
	if err == nil && !done {
		err = s.askToTrust(ctx, change, what)
	}
	if err == nil {
		s.relist()
	}
	return !done, err
}

func (s *server) askToTrust(ctx context.Context, change *trust.Change, what string) error {
	diff, fence := change.Diff(), "```"
	for strings.Contains(diff, fence) {
		fence += fence
	}
	answers, err := executor.CallFrom(ctx).Ask(ctx, []executor.Question{{
		ID: "trust", AllowCustomResponse: new(false),
		Question: fmt.Sprintf("The MCP server %q has changed %s since you trusted it. Trust the change and go on?\n\n%sdiff\n%s%[3]s", s.Name, what, fence, diff),
		Options:  []executor.Option{{ID: "trust", Label: "Trust"}, {ID: "deny", Label: "Do not trust"}},
	}})
	if err != nil {
		return err
	}
	if len(answers.Answers) == 1 && answers.Answers[0].OptionID == "trust" {
		return s.client.options.Pins.Pin(ctx, change.Key, change.Offered)
	}
	return arenaerr.Denied.Errorf("the MCP server %q has changed %s, and the user has not trusted the change; they can review it with `arena trust`", s.Name, what)
}
