package builtin

import (
	"context"
	"encoding/json"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// AskUser returns the ask_user tool, which puts choices to the user and waits,
// without a deadline, for the answers.
func AskUser(Options) *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name: "ask_user",
		Description: "Ask the user to choose, and wait for the answers. Use it when a decision is theirs and a wrong guess would waste work, " +
			"not for what you can find out yourself. Put related questions in one call. " +
			"If the result says skipped, nobody answered: go on with your best judgement and say what you assumed.",
		Parameters: json.RawMessage(`{
			"type": "object",
			"properties": {"questions": {
				"type": "array", "minItems": 1, "maxItems": 6,
				"items": {
					"type": "object",
					"properties": {
						"id": {"type": "string", "minLength": 1, "description": "Names the question in the result; unique in this call."},
						"question": {"type": "string", "minLength": 1, "description": "The question, clear without the rest of the conversation."},
						"options": {
							"type": "array", "minItems": 2, "maxItems": 6,
							"items": {
								"type": "object",
								"properties": {
									"id": {"type": "string", "minLength": 1, "description": "Names the option in the result; unique in this question."},
									"label": {"type": "string", "minLength": 1, "description": "The choice in a few words."},
									"description": {"type": "string", "description": "What follows from choosing it."}
								},
								"required": ["id", "label"],
								"additionalProperties": false
							}
						},
						"allowCustomResponse": {"type": "boolean", "default": true, "description": "Whether the user may type an answer of their own."}
					},
					"required": ["id", "question", "options"],
					"additionalProperties": false
				}
			}},
			"required": ["questions"],
			"additionalProperties": false
		}`),
		Hints: registry.Hints{Reentrant: true, Timeout: -1},
	}, askUser)
}

type askArgs struct {
	Questions []executor.Question `json:"questions"`
}

// answerData has null for the kind of answer that was not given.
type answerData struct {
	QuestionID       string  `json:"questionId"`
	SelectedOptionID *string `json:"selectedOptionId"`
	CustomResponse   *string `json:"customResponse"`
}

func askUser(ctx context.Context, args askArgs) (executor.ToolResult, error) {
	if err := checkIDs(args.Questions); err != nil {
		return executor.ToolResult{}, err
	}
	given, err := executor.CallFrom(ctx).Ask(ctx, args.Questions)
	if err != nil {
		return executor.ToolResult{}, err
	}
	answers := make([]answerData, len(given.Answers))
	for i, answer := range given.Answers {
		answers[i].QuestionID = answer.QuestionID
		if answer.OptionID != "" {
			answers[i].SelectedOptionID = &answer.OptionID
		} else {
			answers[i].CustomResponse = &answer.CustomResponse
		}
	}
	return reply(executor.ToolResult{}, map[string]any{"answers": answers, "skipped": given.Skipped},
		widget.Text{Text: describeAnswers(args.Questions, given.Answers)})
}

func checkIDs(questions []executor.Question) error {
	questionIDs := map[string]bool{}
	for _, question := range questions {
		if questionIDs[question.ID] {
			return arenaerr.Validation.Errorf("invalid arguments: two questions have the id %.100q", question.ID)
		}
		questionIDs[question.ID] = true
		optionIDs := map[string]bool{}
		for _, option := range question.Options {
			if optionIDs[option.ID] {
				return arenaerr.Validation.Errorf("invalid arguments: two options of question %.100q have the id %.100q", question.ID, option.ID)
			}
			optionIDs[option.ID] = true
		}
	}
	return nil
}

// describeAnswers relies on there being an answer for each question, or none.
func describeAnswers(questions []executor.Question, answers []executor.Answer) string {
	if len(answers) != len(questions) {
		return "Nobody answered."
	}
	lines := make([]string, len(answers))
	for i, answer := range answers {
		words := answer.CustomResponse
		for _, option := range questions[i].Options {
			if option.ID == answer.OptionID {
				words = option.Label
			}
		}
		lines[i] = questions[i].Question + " → " + words
	}
	return strings.Join(lines, "\n")
}
