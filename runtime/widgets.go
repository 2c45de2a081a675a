package runtime

import (
	"errors"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/widget"
)

// checkGrant holds a widget's call to that instance's grant and budget.
func (c *call) checkGrant() error {
	if c.Origin.Kind != executor.FromWidget {
		return nil
	}
	if c.Resumed { // it has been counted
		return c.stillGranted()
	}
	return c.refusedByGrant(c.runtime.widgets.Admit(c.ctx, c.Origin.ID, c.Name, c.Params))
}

// stillGranted asks again, since the instance may have gone while the call waited.
func (c *call) stillGranted() error {
	if c.Origin.Kind != executor.FromWidget {
		return nil
	}
	return c.refusedByGrant(c.runtime.widgets.Permits(c.Origin.ID, c.Name, c.Params))
}

func (c *call) refusedByGrant(err error) error {
	if err == nil {
		return nil
	}
	c.decision = Decision{Effect: Deny, Rule: GrantRule, Reason: err.Error()}
	return arenaerr.From(err, arenaerr.Denied).With("rule", GrantRule)
}

// GrantRule is the rule that is named when a widget's call is refused for its grant
// or its budget, or because the widget is gone.
const GrantRule = "widget-grant"

func (c *call) author() widget.Author {
	author := widget.Author{Source: c.tool.Source, CallID: c.ID}
	for outer := c; outer != nil; outer = outer.parent {
		if outer.Origin.Kind == executor.FromWidget {
			author.Widget = outer.Origin.ID
		}
	}
	return author
}

func (c *call) showWidgets(result ToolResult) ToolResult {
	configs := result.StructuredContent.Widgets()
	if len(configs) == 0 {
		return result
	}
	err := c.runtime.widgets.Show(c.ctx, c.author(), configs...)
	if err == nil || errors.Is(err, arenaerr.Widget) { // a renderer's trouble is not the tool's
		return result
	}
	return executor.Normalize(result, err)
}
