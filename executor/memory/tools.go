package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
)

type (
	projectKey struct{}
	userKey    struct{}
)

// WithProject returns a context whose calls of the tools belong to that project.
// Without one they belong to the folder of the context's workspace, which is wrong
// for a session that works in a copy.
func WithProject(ctx context.Context, project string) context.Context {
	return context.WithValue(ctx, projectKey{}, project)
}

// WithUser returns a context whose calls of the tools reach only that user's
// memories. See [Bank.Of].
func WithUser(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

func (b *Bank) ofCaller(ctx context.Context) *Bank {
	if user, named := ctx.Value(userKey{}).(string); named {
		return b.Of(user)
	}
	return b
}

func projectOf(ctx context.Context) string {
	project, _ := ctx.Value(projectKey{}).(string)
	if w := workspace.FromContext(ctx); project == "" && w != nil {
		return w.Dir()
	}
	return project
}

// The scope of a write has no default, since no policy rule matches an absent argument.
const (
	scopeProperty = `"scope": {"type": "string", "enum": ["project", "global"],
		"description": "project: this project alone. global: every project, for what is true of the user everywhere."}`
	idProperty      = `"id": {"type": "string"}`
	fieldProperties = `"title": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}},
		"content": {"type": "string", "description": "Up to 2000 characters that make sense by themselves."}`
	pageProperties = `"limit": {"type": "integer", "minimum": 1, "maximum": 50}, "offset": {"type": "integer", "minimum": 0}`
	defaultLimit   = 10
)

type writeArgs struct {
	Scope Scope  `json:"scope"`
	ID    string `json:"id"`
	Fields
}

type readArgs struct {
	Scope  Scope  `json:"scope"`
	Query  string `json:"query"`
	Limit  int    `json:"limit"`
	Offset int    `json:"offset"`
}

type page struct {
	Memories   []Memory `json:"memories"`
	Total      int      `json:"total"`
	NextOffset int      `json:"next_offset,omitempty"`
}

// Tools returns save_memory, update_memory, delete_memory, list_memories and
// search_memories, ready for an [executor.Mux]. A write touches a global memory only
// if its argument scope is "global", so a policy can tell.
func (b *Bank) Tools() []executor.ToolExecutor {
	return []executor.ToolExecutor{
		writer("save_memory", "Remember a lasting fact, decision or preference for later sessions. Never save a secret.",
			schema(`"scope", "content"`, fieldProperties),
			func(ctx context.Context, project string, args writeArgs) (Memory, error) {
				return b.ofCaller(ctx).Save(ctx, project, args.Fields)
			}),
		writer("update_memory", "Correct a memory. What you leave out stays as it is.",
			schema(`"scope", "id"`, idProperty+","+fieldProperties),
			func(ctx context.Context, project string, args writeArgs) (Memory, error) {
				return b.ofCaller(ctx).Update(ctx, project, args.ID, args.Fields)
			}),
		writer("delete_memory", "Delete a memory that is wrong or of no more use.",
			schema(`"scope", "id"`, idProperty),
			func(ctx context.Context, project string, args writeArgs) (Memory, error) {
				return b.ofCaller(ctx).Delete(ctx, project, args.ID)
			}),
		reader("list_memories", "List this project's memories and then the global ones, newest first. A scope keeps to one kind.",
			schema("", pageProperties),
			func(ctx context.Context, project, _ string) ([]Memory, error) {
				return b.ofCaller(ctx).visible(ctx, project)
			}),
		reader("search_memories", "Find memories by keywords or by id, best match first. A scope keeps to one kind.",
			schema(`"query"`, `"query": {"type": "string"},`+pageProperties),
			func(ctx context.Context, project, query string) ([]Memory, error) {
				return b.ofCaller(ctx).Search(ctx, project, query)
			}),
	}
}

func schema(required, properties string) json.RawMessage {
	if required != "" {
		required = `"required": [` + required + `], `
	}
	return json.RawMessage(`{"type": "object", "additionalProperties": false, ` + required + `"properties": {` + scopeProperty + "," + properties + `}}`)
}

func writer(name, description string, parameters json.RawMessage, write func(context.Context, string, writeArgs) (Memory, error)) *executor.Tool {
	tool := executor.Func(name, description, func(ctx context.Context, args writeArgs) (Memory, error) {
		if args.Scope == Global {
			return write(ctx, Everywhere, args)
		}
		project := projectOf(ctx)
		if project == Everywhere {
			return Memory{}, arenaerr.Configuration.Errorf("the call has no project: use memory.WithProject or workspace.NewContext")
		}
		return write(ctx, project, args)
	})
	tool.Parameters, tool.Source = parameters, "builtin"
	return tool
}

func reader(name, description string, parameters json.RawMessage, read func(ctx context.Context, project, query string) ([]Memory, error)) *executor.Tool {
	tool := executor.Func(name, description, func(ctx context.Context, args readArgs) (page, error) {
		found, err := read(ctx, projectOf(ctx), args.Query)
		if err != nil {
			return page{}, err
		}
		found = slices.DeleteFunc(found, func(m Memory) bool { return args.Scope != "" && m.Scope != args.Scope })
		start := min(args.Offset, len(found))
		end := min(start+cmp.Or(args.Limit, defaultLimit), len(found))
		result := page{Memories: found[start:end], Total: len(found)}
		if end < len(found) {
			result.NextOffset = end
		}
		return result, nil
	})
	tool.Parameters, tool.Source, tool.Hints.ReadOnly = parameters, "builtin", true
	return tool
}
