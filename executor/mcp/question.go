package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
)

// The actions of an elicitation. The first two are also ids of options.
const (
	accept     = "accept"
	decline    = "decline"
	unanswered = "cancel"
)

// question puts a server's elicitation to the user of a request.
func (s *server) question(ctx context.Context, r *request, params *sdk.ElicitParams) (*sdk.ElicitResult, error) {
	r.asking.Add(1)
	defer r.asking.Add(-1)
	r.turn.Lock()
	defer r.turn.Unlock()
	heading := fmt.Sprintf("The MCP server %q asks: %s", s.Name, note(params.Message))
	if params.Mode == "url" || params.URL != "" {
		page, err := url.Parse(params.URL)
		if err != nil || page.Scheme != "https" && page.Scheme != "http" || page.Host == "" || len(params.URL) > maxNoteBytes {
			return nil, arenaerr.Validation.Errorf("the MCP server %q asked the user to open something that is not a web address", s.Name)
		}
		return confirm(ctx, r.call, fmt.Sprintf("%s\n\nIf you trust %+q, open this address in your browser:\n%s", heading, page.Hostname(), page), "Done", nil)
	}
	encoded, _ := json.Marshal(params.RequestedSchema) // it was decoded from JSON
	schema, err := registry.Compile(encoded)
	var fields []field
	if err == nil {
		fields, err = fieldsOf(gjson.ParseBytes(encoded))
	}
	if err != nil {
		return nil, arenaerr.Validation.Errorf("the MCP server %q sent a form that cannot be shown: %s", s.Name, s.explain(err))
	}
	if len(fields) == 0 {
		return confirm(ctx, r.call, heading, "Accept", map[string]any{})
	}
	return fillIn(ctx, r.call, heading, fields, schema)
}

// ask adds a way to decline to each question, and says which action the answers amount to.
func ask(ctx context.Context, call executor.Call, questions []executor.Question) (action string, answers []executor.Answer, err error) {
	for i := range questions {
		questions[i].Options = append(questions[i].Options, executor.Option{ID: decline, Label: "Decline", Description: "Send the server nothing"})
	}
	given, err := call.Ask(ctx, questions)
	switch {
	case err != nil || len(given.Answers) != len(questions):
		return unanswered, nil, err
	case slices.ContainsFunc(given.Answers, func(a executor.Answer) bool { return a.OptionID == decline }):
		return decline, nil, nil
	}
	return accept, given.Answers, nil
}

func confirm(ctx context.Context, call executor.Call, text, label string, content map[string]any) (*sdk.ElicitResult, error) {
	action, answers, err := ask(ctx, call, []executor.Question{{
		ID: "confirm", Question: text, Options: []executor.Option{{ID: accept, Label: label}}, AllowCustomResponse: new(false),
	}})
	if action == accept && answers[0].OptionID != accept {
		action = unanswered
	}
	if action != accept {
		content = nil
	}
	return &sdk.ElicitResult{Action: action, Content: content}, err
}

// fillIn asks for a form's fields, and again for those whose answers do not fit.
func fillIn(ctx context.Context, call executor.Call, heading string, fields []field, schema *registry.Schema) (*sdk.ElicitResult, error) {
	content := map[string]any{}
	for range maxTries {
		questions := make([]executor.Question, len(fields))
		for i, f := range fields {
			questions[i] = f.question()
		}
		questions[0].Question = heading + "\n\n" + questions[0].Question
		action, answers, err := ask(ctx, call, questions)
		if action != accept {
			return &sdk.ElicitResult{Action: action}, err
		}
		var wrong []field
		for i, f := range fields {
			if value, err := f.value(answers[i]); err != nil {
				f.complaint = err.Error()
				wrong = append(wrong, f)
			} else if value != nil {
				content[f.name] = value
			}
		}
		if fields = wrong; len(wrong) == 0 {
			encoded, _ := json.Marshal(content) // each value has been encoded before
			if schema.Validate(encoded) != nil {
				break
			}
			return &sdk.ElicitResult{Action: accept, Content: content}, nil
		}
	}
	return &sdk.ElicitResult{Action: unanswered}, nil
}
