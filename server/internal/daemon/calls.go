package daemon

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/widget"
)

// Clients give up on a frame of 16 Mi characters.
const (
	maxTextBytes  = 256 << 10
	maxRawBytes   = 4 << 20
	maxPropsBytes = 256 << 10
	maxWidgets    = 16 // of one call; the newest stay
	maxTitleBytes = 200
)

// content is a piece of what a call shows.
type content struct {
	Type    string    `json:"type"`
	Content textBlock `json:"content"`
	Meta    struct {
		Widget shownWidget `json:"widget"`
	} `json:"_meta,omitzero"`
}

type shownWidget struct {
	ID       string          `json:"widgetId"`
	Type     string          `json:"widgetType"`
	Revision int64           `json:"revision"`
	Props    json.RawMessage `json:"props,omitempty"`
	Patch    json.RawMessage `json:"patch,omitempty"` // of the props before, in their place
}

func textContent(words string) content {
	return content{Type: "content", Content: text(shorten(words, maxTextBytes))}
}

func shorten(words string, limit int) string {
	if len(words) <= limit {
		return words
	}
	return strings.ToValidUTF8(words[:limit], "") + "…"
}

func (f *framer) aboutCall() {
	switch body := f.entry.Body.(type) {
	case entry.CallInvoked:
		if body.Origin.Kind != executor.FromModel { // whose calls came with its reply
			f.announce(body.CallID, body.Name, body.Params)
		}
	case entry.InputRequested:
		if c, open := f.Calls[body.CallID]; open && body.Approval != nil {
			c.Request = body.RequestID
			f.Calls[body.CallID] = c
			f.add(f.entry.Turn, "permission_request", object{
				"requestId": body.RequestID, "sessionId": f.session, "toolCall": askedCall(body), "options": options("name"),
			})
		}
	case entry.InputAnswered:
		f.answered(body)
	case entry.InputWithdrawn:
		f.resolve(body.CallID, note{Outcome: withdrawn})
	case entry.CallStarted:
		f.progress(body.CallID, "in_progress", f.Calls[body.CallID].widgets, nil)
	case entry.WidgetMounted:
		f.show(body.Config, nil)
	case entry.WidgetUpdated:
		f.show(body.Config, body.Patch)
	case entry.CallEnded:
		f.finished(body)
	}
}

func (f *framer) announce(id, name string, params json.RawMessage) {
	if f.Calls == nil {
		f.Calls = map[string]call{}
	}
	f.Calls[id] = call{}
	announced := toolCall(id, name, params)
	announced["sessionUpdate"] = "tool_call"
	f.update(announced)
}

func (f *framer) progress(id, status string, shown []content, output json.RawMessage) {
	changed := object{"sessionUpdate": "tool_call_update", "toolCallId": id, "status": status, "content": append([]content{}, shown...)}
	if output != nil && len(output) <= maxRawBytes {
		changed["rawOutput"] = output
	}
	f.update(changed)
}

// answered credits the vote that was being cast, unless somebody else said otherwise first.
func (f *framer) answered(answer entry.InputAnswered) {
	vote := f.Calls[answer.CallID].Vote
	switch allowed := len(answer.Answers) == 1 && answer.Answers[0].OptionID == "allow"; {
	case vote.Request == answer.RequestID && vote.Outcome.allows() == allowed:
	case allowed:
		vote = note{Outcome: selected(allowOnce)}
	default:
		vote = note{Outcome: selected(rejectOnce)}
	}
	f.resolve(answer.CallID, vote)
}

// resolve ends a call's permission request, if it has one.
func (f *framer) resolve(id string, vote note) {
	if c := f.Calls[id]; c.Request != "" {
		f.Calls[id] = call{widgets: c.widgets}
		f.add(f.entry.Turn, permissionResolved, object{"requestId": c.Request, "outcome": vote.Outcome}).Client = vote.Client
	}
}

// show adds a widget to the content of the call that wrote it. An update has no
// text if only its view's state changed.
func (f *framer) show(instance widget.Instance, patch json.RawMessage) {
	c, open := f.Calls[instance.CallID]
	if !open || instance.Text == "" {
		return
	}
	shown := textContent(instance.Text)
	shown.Meta.Widget = shownWidget{ID: instance.ID, Type: instance.Type, Revision: instance.Revision}
	switch {
	case patch == nil && len(instance.Props) <= maxPropsBytes:
		shown.Meta.Widget.Props = instance.Props
	case len(patch) <= maxPropsBytes: // the log has no more of such an update
		shown.Meta.Widget.Patch = patch
	}
	if i := slices.IndexFunc(c.widgets, func(other content) bool { return other.Meta.Widget.ID == instance.ID }); i >= 0 {
		c.widgets[i] = shown
	} else {
		c.widgets = append(c.widgets[max(len(c.widgets)+1-maxWidgets, 0):], shown)
	}
	f.Calls[instance.CallID] = c
	f.progress(instance.CallID, "in_progress", c.widgets, nil)
}

func (f *framer) finished(end entry.CallEnded) {
	f.resolve(end.CallID, note{Outcome: withdrawn})
	shown := f.Calls[end.CallID].widgets
	delete(f.Calls, end.CallID)
	status, words, output := "completed", end.Result.StructuredContent.Text(), end.Output()
	if end.Result.Error != nil {
		status, words = "failed", end.Result.Error.Error()
	} else if words == "" && shown == nil {
		words = cmp.Or(gjson.ParseBytes(output).Str, string(output))
	}
	if words != "" {
		shown = append([]content{textContent(words)}, shown...)
	}
	f.progress(end.CallID, status, shown, output)
}

// toolCall describes a call that has not run.
func toolCall(id, name string, params json.RawMessage) object {
	if len(params) == 0 {
		params = json.RawMessage("{}")
	}
	argument := func(key string) string { return gjson.GetBytes(params, key).Str }
	title, locations := name, []object{}
	if subject := cmp.Or(argument("command"), argument("path"), argument("url"), argument("query")); subject != "" {
		title += ": " + shorten(subject, maxTitleBytes)
	}
	if path := argument("path"); path != "" {
		locations = append(locations, object{"path": path})
	}
	return object{
		"toolCallId": id, "title": title, "kind": kindOf(name), "status": "pending", "rawInput": params,
		"content": []any{}, "locations": locations, "_meta": object{"toolName": name},
	}
}

// askedCall is toolCall with why it needs permission, and the change that an edit would make.
func askedCall(request entry.InputRequested) object {
	params := request.Approval.Params
	asked, shown := toolCall(request.CallID, request.Name, params), []any{}
	if kindOf(request.Name) == "edit" && len(params) <= maxRawBytes {
		given := gjson.GetManyBytes(params, "path", "old_text", "new_text", "content")
		if given[2].Exists() || given[3].Exists() {
			shown = append(shown, object{"type": "diff", "path": given[0].Str, "oldText": given[1].Value(), "newText": cmp.Or(given[2].Str, given[3].Str)})
		}
	}
	if reason := request.Approval.Decision.Reason; reason != "" {
		shown = append(shown, textContent(reason))
	}
	asked["content"] = shown
	return asked
}

// kindOf picks the icon of a built-in tool.
func kindOf(tool string) string {
	switch tool {
	case "read_file", "list_files", "git_status", "git_diff", "git_log":
		return "read"
	case "write_file", "edit_file", "apply_patch":
		return "edit"
	case "find_files", "search_files", "web_search", "image_search":
		return "search"
	case "bash", "run_command", "run_script", "start_terminal", "write_terminal":
		return "execute"
	case "fetch_page":
		return "fetch"
	}
	return "other"
}
