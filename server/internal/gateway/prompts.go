package gateway

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/arena/arena/executor/skill"
)

// Skills are offered as prompts, which is how a client's user types /skill:name.
const promptArgument = "request"

func (f *Face) skillsOf(ctx context.Context, request sdk.Request) (*skill.Set, error) {
	dir, err := f.folderOf(ctx, request)
	if err != nil {
		return nil, err
	}
	set, _, err := f.Skills(ctx, dir)
	return set, err
}

func (f *Face) listPrompts(ctx context.Context, request *sdk.ListPromptsRequest) (sdk.Result, error) {
	skills, err := f.skillsOf(ctx, request)
	result := &sdk.ListPromptsResult{Cacheable: private, Prompts: []*sdk.Prompt{}}
	for _, s := range skills.All() {
		result.Prompts = append(result.Prompts, &sdk.Prompt{
			Name: s.Name, Description: s.Description, Arguments: []*sdk.PromptArgument{{Name: promptArgument, Description: s.ArgumentHint}},
		})
	}
	return result, err
}

func (f *Face) getPrompt(ctx context.Context, request *sdk.GetPromptRequest) (sdk.Result, error) {
	skills, err := f.skillsOf(ctx, request)
	if err != nil {
		return nil, err
	}
	text, err := skills.Expand("/skill:" + request.Params.Name + " " + request.Params.Arguments[promptArgument])
	if _, known := skills.Get(request.Params.Name); !known || err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "no skill has this name: prompts/list has those that there are"}
	}
	result := complete[sdk.GetPromptResult](request.ProtocolVersion())
	result.Messages = []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}
	return result, nil
}
