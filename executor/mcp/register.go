package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// register brings the Mux and the Catalog from one offer to the next. A tool that
// is the same in both is not touched.
func (s *server) register(previous, next *offer) {
	next.registered, next.declared = map[string]*registration{}, map[string]bool{}
	var grant widget.Grant
	next.tools = slices.DeleteFunc(next.tools, func(t *tool) bool {
		hints := t.descriptor.Hints
		call := func(ctx context.Context, _ string, params json.RawMessage) (any, error) {
			return s.call(ctx, t.original, hints, params)
		}
		added := s.add(previous, next, t.original, &t.descriptor, call)
		if added && t.forViews {
			grant.Tools = append(grant.Tools, t.permit())
		}
		return !added
	})
	if next.hasResources {
		for _, t := range s.resourceTools(len(next.views) > 0) {
			if s.add(previous, next, t.name, &t.descriptor, t.run) && t.alias != "" {
				grant.Tools = append(grant.Tools, widget.Permit{Name: t.descriptor.Name, Alias: t.alias})
			}
		}
	}
	for _, t := range next.tools {
		v, name := next.views[t.viewURI], t.descriptor.Name
		switch {
		case v == nil:
		case v.view == nil: // a running call may yet finish its instance of the earlier view
			next.declared[name] = previous.declared[name]
		default:
			err := s.client.options.Widgets.Declare(s.appType(t, v.view, grant))
			if next.declared[name] = err == nil; err != nil {
				v.view, v.fault = nil, s.explain(err)
				next.report(t.original, "its view cannot be used: "+v.fault)
			}
		}
	}
	s.withdraw(previous, next)
}

// registration is a tool in the Mux.
type registration struct {
	original   string
	descriptor registry.Descriptor
}

// add names a tool and registers it.
func (s *server) add(previous, next *offer, original string, descriptor *registry.Descriptor, run executor.Switch) bool {
	tools := s.client.options.Tools
	name := s.name(original, func(name string) bool {
		route, _ := tools.Route(name)
		return next.registered[name] != nil || route.Tool != nil && previous.registered[name] == nil
	})
	descriptor.Name = name
	earlier, wanted := previous.registered[name], &registration{original, *descriptor}
	if !reflect.DeepEqual(earlier, wanted) {
		if earlier != nil {
			tools.Remove(name)
		}
		if err := tools.Add(executor.Describe(run, *descriptor)); err != nil {
			next.report(original, "it is left out: "+s.explain(err))
			return false
		}
	}
	next.registered[name] = wanted
	return true
}

// name returns mcp_<server>_<tool>. It ends in a hash if it is too long, is taken,
// or could be another server's, whichever of the two connects first.
func (s *server) name(original string, taken func(string) bool) string {
	plain := "mcp_" + s.Name + "_" + original
	name := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '_'
		}
		return r
	}, plain)
	contested := slices.ContainsFunc(s.client.servers, func(other *server) bool {
		return len(other.Name) > len(s.Name) && strings.HasPrefix(name, "mcp_"+other.Name+"_")
	})
	if name == plain && len(name) <= maxNameBytes && !contested && !taken(name) {
		return name
	}
	sum := sha256.Sum256([]byte(s.Name + "\x00" + original))
	suffix := fmt.Sprintf("_%x", sum[:4])
	return strings.ToValidUTF8(name[:min(len(name), maxNameBytes-len(suffix))], "") + suffix
}

// withdraw removes what next no longer has.
func (s *server) withdraw(previous, next *offer) {
	for name := range previous.registered {
		if next.registered[name] == nil {
			s.client.options.Tools.Remove(name)
		}
	}
	for name, declared := range previous.declared {
		if declared && !next.declared[name] {
			s.client.options.Widgets.Withdraw(name)
		}
	}
}
