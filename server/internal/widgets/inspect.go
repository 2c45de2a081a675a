package widgets

import (
	"encoding/json"
	"net/http"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/httpjson"
)

type pastCall struct {
	Time       string          `json:"time"`
	Name       string          `json:"name"`
	Params     json.RawMessage `json:"params"`
	Outcome    string          `json:"outcome"`
	Rule       string          `json:"rule"`
	AnsweredBy string          `json:"answeredBy,omitempty"`
	DurationMS float64         `json:"durationMs"`
}

type delivery struct {
	Time      string          `json:"time"`
	MessageID string          `json:"messageId"`
	Step      int             `json:"step"`
	Revision  int64           `json:"revision"`
	Context   json.RawMessage `json:"context"`
}

func inspect(w http.ResponseWriter, r *http.Request, target agent.Widget) error {
	trail, err := target.Trail(r.Context())
	if err != nil {
		return err
	}
	now, err := target.Get(r.Context())
	if err != nil {
		return err
	}
	calls, told := make([]pastCall, len(trail.Calls)), make([]delivery, len(trail.Told))
	for i, c := range trail.Calls {
		calls[i] = pastCall{httpjson.Time(c.Time), c.Name, c.Params, c.Outcome, c.Decision.Rule, c.AnsweredBy, c.DurationMS}
	}
	for i, d := range trail.Told {
		told[i] = delivery{httpjson.Time(d.Time), d.Turn, d.Step, d.Revision, d.Context.Context}
	}
	return httpjson.Reply(w, http.StatusOK, object{"widget": Whole(now), "calls": calls, "told": told})
}
