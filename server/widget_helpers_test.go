package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"sync/atomic"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

// gauges is a widget type, with tools to show one and for it to call.
type gauges struct {
	runs    atomic.Int64  // of tick and risky
	holding chan struct{} // hold sends once it runs,
	release chan struct{} // and then waits for this
}

type gaugeArgs struct {
	ID    string           `json:"id,omitempty"`
	N     int              `json:"n,omitempty"`
	Props map[string]any   `json:"props,omitempty"`
	State map[string]any   `json:"state,omitempty"`
	Patch []map[string]any `json:"patch,omitempty"`
}

func gaugePolicy(s *site) {
	s.policy = runtime.PolicyFunc(func(_ context.Context, request runtime.Request) runtime.Decision {
		switch request.Tool.Name {
		case "risky":
			return runtime.Decision{Effect: runtime.Ask, Rule: "risks", Reason: "It is risky."}
		case "banned":
			return runtime.Decision{Effect: runtime.Deny, Rule: "bans"}
		}
		return runtime.Decision{Effect: runtime.Allow, Rule: "rest"}
	})
}

func gaugeType() widget.Type {
	grant := widget.Grant{Tools: []widget.Permit{
		{Name: "tick", Arguments: json.RawMessage(`{"properties":{"n":{"maximum":9}}}`)},
		{Name: "risky"}, {Name: "banned"}, {Name: "broken"}, {Name: "hold"}, {Name: "for_views"},
	}}
	return widget.Type{
		Name: "gauge", State: json.RawMessage(`{"properties":{"zoom":{"type":"integer"}}}`), View: &widget.View{HTML: "<p>secret</p>"},
		Grant: func(widget.Config) widget.Grant { return grant },
		Text: func(props json.RawMessage) string {
			var named struct{ Title string }
			_ = json.Unmarshal(props, &named)
			return "Gauge " + named.Title
		},
	}
}

// addTo gives a site the type and the tools, which a restart takes away.
func (g *gauges) addTo(s *site) *gauges {
	g.holding, g.release = make(chan struct{}, 1), make(chan struct{}, 1)
	count := func(context.Context, gaugeArgs) (any, error) { return map[string]int64{"runs": g.runs.Add(1)}, nil }
	errs := []error{s.host.WidgetTypes().Declare(gaugeType())}
	for name, run := range map[string]func(context.Context, gaugeArgs) (any, error){
		"tick": count, "risky": count, "banned": count, "for_views": count,
		"broken": func(context.Context, gaugeArgs) (any, error) { return nil, arenaerr.RateLimited.Errorf("it broke") },
		"hold": func(ctx context.Context, args gaugeArgs) (any, error) {
			g.holding <- struct{}{}
			select {
			case <-g.release:
				return count(ctx, args)
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		},
		"show": func(_ context.Context, args gaugeArgs) (any, error) {
			return widget.Config{ID: args.ID, Type: "gauge", Props: must(json.Marshal(args.Props)), State: must(json.Marshal(args.State))}, nil
		},
		"patch": func(ctx context.Context, args gaugeArgs) (any, error) {
			return "patched", executor.CallFrom(ctx).Widgets.Patch(ctx, args.ID, must(json.Marshal(args.Patch)))
		},
	} {
		tool := executor.Func(name, "A tool of the gauge.", run)
		tool.Hints.WidgetOnly = name == "for_views"
		errs = append(errs, s.host.Tools().Add(tool))
	}
	if err := errors.Join(errs...); err != nil {
		s.t.Fatal(err)
	}
	return g
}

func (g *gauges) ran(t reporter, want int64) {
	t.Helper()
	if got := g.runs.Load(); got != want {
		t.Fatalf("the tools ran %d times, want %d", got, want)
	}
}

func callBody(name, params, callID string) string {
	return `{"name":` + quote(name) + `,"params":` + params + `,"callId":` + quote(callID) + `}`
}

func (c *chat) runTool(name, params string) reply {
	return c.call("POST", "calls", callBody(name, params, ""))
}

func (c *chat) decide(request, decision string) reply {
	return c.call("POST", "approvals/"+request, `{"decision":`+quote(decision)+`}`)
}

// gauge is a client of one widget id.
type gauge struct {
	chat *chat
	id   string
}

func (c *chat) showGauge(id string) gauge {
	c.t.Helper()
	c.runTool("show", `{"id":`+quote(id)+`,"props":{"title":"A"}}`).is(c.t, 200, "success", "true")
	return gauge{c, id}
}

func (g gauge) do(method, suffix, body string) reply {
	return g.chat.call(method, "widgets/"+url.PathEscape(g.id)+suffix, body)
}

func (g gauge) call(name, params, callID string) reply {
	return g.do("POST", "/calls", callBody(name, params, callID))
}
