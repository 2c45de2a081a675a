package console

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server/internal/httpjson"
)

// equipped returns the tools of the gateway's sessions by name, and the context of their calls.
func (f *Face) equipped(ctx context.Context) ([]registry.Descriptor, context.Context, error) {
	own, err := f.Gateway.Equip(ctx)
	if err != nil {
		return nil, nil, err
	}
	tools := slices.Concat(f.Host.Tools().List(), own.Tools.List())
	slices.SortStableFunc(tools, func(a, b registry.Descriptor) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tools, func(a, b registry.Descriptor) bool { return a.Name == b.Name }), own.Context(ctx), nil
}

func (f *Face) listTools(r *http.Request) (any, error) {
	descriptors, _, err := f.equipped(r.Context())
	if err != nil {
		return nil, err
	}
	tools, servers, changes := []object{}, []mcp.Status{}, []object{}
	for _, d := range descriptors {
		tools = append(tools, object{"name": d.Name, "description": d.Description, "parameters": d.Parameters, "source": d.Source, "hints": d.Hints})
	}
	for _, client := range f.Gateway.Upstream() {
		servers = append(servers, client.Status()...)
	}
	var problems []string
	if f.ToolProblems != nil {
		problems = f.ToolProblems()
	}
	pending, err := trust.New(f.Host.Store()).Pending(r.Context())
	for _, change := range pending {
		shown := object{"key": change.Key, "hash": change.Hash, "content": string(change.Offered)}
		if change.Pinned != nil {
			shown["diff"] = change.Diff()
		}
		changes = append(changes, shown)
	}
	return object{"tools": tools, "servers": servers, "problems": list(problems), "changes": changes}, err
}

func (f *Face) trustChange(r *http.Request) (any, error) {
	var body struct{ Key, Hash string }
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	return nil, trust.New(f.Host.Store()).Accept(r.Context(), body.Key, body.Hash)
}

type rule struct {
	Name   string         `json:"name"`
	Effect runtime.Effect `json:"effect"`
	Reason string         `json:"reason,omitempty"`
	File   string         `json:"file,omitempty"`
	Line   int            `json:"line,omitempty"`
	Match  conditions     `json:"match"`
}

type conditions struct {
	Tools     []string              `json:"tools,omitempty"`
	Origins   []executor.OriginKind `json:"origins,omitempty"`
	Sources   []string              `json:"sources,omitempty"`
	Profiles  []string              `json:"profiles,omitempty"`
	Users     []string              `json:"users,omitempty"`
	ReadOnly  *bool                 `json:"readOnly,omitempty"`
	Args      object                `json:"args,omitempty"`
	Paths     []string              `json:"paths,omitempty"`
	Commands  []string              `json:"commands,omitempty"`
	Redirects []string              `json:"redirects,omitempty"`
	Network   bool                  `json:"network,omitempty"`
}

func (f *Face) listRules(*http.Request) (any, error) {
	rules := []rule{}
	if f.Policy != nil {
		for _, r := range f.Policy.Rules() {
			rules = append(rules, rule{r.Name, r.Effect, r.Reason, r.File, r.Line, conditions{
				r.Tools, r.Origins, r.Sources, r.Profiles, r.Users, r.ReadOnly, r.Args, r.Paths, r.Commands, r.Redirects, r.Network,
			}})
		}
	}
	return object{"rules": rules}, nil
}

// explain says what the policy would make of an MCP client's call. Nothing runs.
func (f *Face) explain(r *http.Request, dir string) (any, error) {
	call := struct {
		Name   string          `json:"name"`
		Params json.RawMessage `json:"params"`
	}{Params: json.RawMessage("{}")}
	switch err := httpjson.Read(r, &call); {
	case err != nil:
		return nil, err
	case f.Policy == nil:
		return nil, arenaerr.NotFound.Errorf("this server's host has not set server.ConsoleOptions.Policy")
	case call.Params[0] != '{':
		return nil, arenaerr.Validation.Errorf("params must be a JSON object")
	}
	tools, ctx, err := f.equipped(r.Context())
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(tools, func(d registry.Descriptor) bool { return d.Name == call.Name })
	if i < 0 {
		return nil, arenaerr.NotFound.Errorf("there is no tool %.100q", call.Name)
	}
	folder, err := workspace.New(dir, workspace.Options{})
	if err != nil {
		return nil, err
	}
	return f.Policy.Explain(workspace.NewContext(ctx, folder), runtime.Request{
		Tool: tools[i], Params: call.Params, Origin: executor.Origin{Kind: executor.FromGateway}, Scope: runtime.Scope{Profile: policy.Gateway},
	}), nil
}
