package agent

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
)

const (
	searchName   = "search_tools"
	searchSource = "agent"

	maxSearchResults = 8
	maxFound         = 32 // tools that stay on offer because a search found them
	maxSummaryRunes  = 200
)

// Tools returns those of the host's tools that the session's model and user can call.
func (s *Session) Tools() []registry.Descriptor { return s.permitted(s.host.Tools()) }

// EquippedTools returns Tools and those of the session's equipment, active or not.
func (s *Session) EquippedTools(ctx context.Context) ([]registry.Descriptor, error) {
	equipment, err := s.equipment(ctx)
	if err != nil {
		return nil, err
	}
	return s.permitted(join(s.host.Tools(), equipment.Tools)), nil
}

// join returns the tools of some muxes, which may be nil. The first to have a name keeps it.
func join(muxes ...*executor.Mux) *executor.Mux {
	joined := new(executor.Mux)
	for _, mux := range muxes {
		if mux != nil {
			_ = joined.Add(mux) // a Mux conflicts with nothing
		}
	}
	return joined
}

// isActive reports whether the model may use a tool. Nil names allow all.
func isActive(tool registry.Descriptor, names []string) bool {
	return names == nil || tool.Source == searchSource || tool.Source == clientSource || slices.Contains(names, tool.Name)
}

func activeOf(tools []registry.Descriptor, names []string) []registry.Descriptor {
	if names == nil {
		return tools
	}
	return slices.DeleteFunc(tools, func(tool registry.Descriptor) bool { return !isActive(tool, names) })
}

func (s *Session) permitted(tools *executor.Mux) []registry.Descriptor {
	return slices.DeleteFunc(callable(tools.List()), func(tool registry.Descriptor) bool {
		return slices.Contains(s.settings.Setup.WithoutTools, tool.Name)
	})
}

func callable(tools []registry.Descriptor) []registry.Descriptor {
	return slices.DeleteFunc(tools, func(tool registry.Descriptor) bool { return tool.Hints.WidgetOnly || tool.Source == searchSource })
}

// offer returns the definitions for one request. Past the limit, those are the
// search tool, what it has found, and Arena's and the host's own tools as far as
// they fit. Any other can still be called.
func offer(tools []registry.Descriptor, found []string, limit int) []registry.Descriptor {
	if len(tools) <= limit || len(callable(slices.Clone(tools))) <= limit {
		return callable(tools)
	}
	own := 0
	return slices.DeleteFunc(tools, func(tool registry.Descriptor) bool {
		switch {
		case tool.Hints.WidgetOnly:
			return true
		case tool.Source == searchSource || tool.Source == clientSource || slices.Contains(found, tool.Name):
			return false
		case tool.Source == "" || tool.Source == "builtin" || tool.Source == "script":
			own++
			return own > limit/2
		}
		return true
	})
}

type searchQuery struct {
	Query string `json:"query" jsonschema:"a few words about what the tool should do, or its name"`
}

type searchResult struct {
	Tools []toolSummary `json:"tools"`
	Total int           `json:"matches"`
}

type toolSummary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

func searchTool() *executor.Tool {
	tool := executor.Func(searchName,
		"There are more tools than those listed. Search them by keyword before you conclude that something cannot be done. "+
			"The best matches are listed in full from your next reply on.",
		func(ctx context.Context, query searchQuery) (searchResult, error) {
			session, _ := ctx.Value(journalKey{}).(journal)
			tools := session.owner.tools.Tools().List()
			session.read(func(st *state) { tools = activeOf(tools, st.preferences.ActiveTools) })
			matches := registry.Search(callable(tools), query.Query)
			result := searchResult{Tools: []toolSummary{}, Total: len(matches)}
			for _, match := range matches[:min(len(matches), maxSearchResults)] {
				summary := []rune(match.Description)
				result.Tools = append(result.Tools, toolSummary{match.Name, string(summary[:min(len(summary), maxSummaryRunes)])})
			}
			return result, nil
		})
	tool.Source, tool.Hints.ReadOnly = searchSource, true
	return tool
}

// noteFound keeps what a search found on offer. It makes a new list, since a
// request may be reading the old one.
func (s *state) noteFound(ended entry.CallEnded) {
	var result searchResult
	if ended.Name != searchName || json.Unmarshal(ended.Result.Data, &result) != nil {
		return
	}
	found := slices.Clone(s.found)
	for _, tool := range result.Tools {
		found = append(slices.DeleteFunc(found, func(name string) bool { return name == tool.Name }), tool.Name)
	}
	s.found = found[max(0, len(found)-maxFound):]
}
