package builtin_test

import (
	"context"
	"errors"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

func question(id string, optionIDs ...string) executor.Question {
	q := executor.Question{ID: id, Question: id + "?"}
	for _, optionID := range optionIDs {
		q.Options = append(q.Options, executor.Option{ID: optionID, Label: "Option " + optionID})
	}
	return q
}

func asking(questions ...executor.Question) object { return object{"questions": questions} }

func TestAskUser(t *testing.T) {
	h := newHost(t)
	params := asking(question("size", "s", "m"), question("name", "s", "m"))
	wantData(t, h.call("ask_user", params), `{"answers":[],"skipped":true}`)

	h.Runtime = h.Fork(runtime.ForkOptions{Asker: func(ctx context.Context, _ runtime.Consultation, questions []executor.Question) (executor.Answers, error) {
		if _, limited := ctx.Deadline(); limited {
			t.Error("the wait has a deadline")
		}
		return executor.Answers{Answers: []executor.Answer{
			{QuestionID: questions[0].ID, OptionID: "m"}, {QuestionID: questions[1].ID, CustomResponse: "mine"},
		}}, nil
	}})
	result := h.call("ask_user", params)
	wantData(t, result, `{"skipped":false,"answers":[
		{"questionId":"size","selectedOptionId":"m","customResponse":null},
		{"questionId":"name","selectedOptionId":null,"customResponse":"mine"}]}`)
	if got := result.StructuredContent.Text(); got != "size? → Option m\nname? → mine" {
		t.Errorf("reads as %q", got)
	}
}

func TestAskUserCanBeSetAside(t *testing.T) {
	rt := newHost(t).Fork(runtime.ForkOptions{Asker: func(_ context.Context, c runtime.Consultation, _ []executor.Question) (executor.Answers, error) {
		if !c.Resumable {
			t.Error("the call cannot be resumed")
		}
		return executor.Answers{}, arenaerr.Waiting.Errorf("later")
	}})
	results := rt.ExecuteStep(t.Context(), []runtime.Call{{
		Name: "ask_user", Origin: executor.Origin{Kind: executor.FromModel},
		Params: []byte(`{"questions":[{"id":"q","question":"Q?","options":[{"id":"a","label":"A"},{"id":"b","label":"B"}]}]}`),
	}})
	if err := results[0].Err(); !errors.Is(err, arenaerr.Waiting) {
		t.Errorf("got %v", err)
	}
}

func TestAskUserRefusesQuestionsThatCannotBeAnswered(t *testing.T) {
	h := newHost(t)
	h.refuses("ask_user", asking(question("q", "a", "b"), question("q", "a", "b")), arenaerr.Validation, `two questions have the id "q"`)
	h.refuses("ask_user", asking(question("q", "a", "a")), arenaerr.Validation, `have the id "a"`)
	h.refuses("ask_user", asking(question("q", "a")), arenaerr.Validation, "options")
}
