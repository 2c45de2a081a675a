package chat

import (
	"net/http"
	"strconv"

	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/jsonout"
	"github.com/arena/arena/server/internal/widgets"
)

func listMessages(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	ctx := r.Context()
	now, err := caller.Session.Snapshot(ctx)
	if err != nil {
		return err
	}
	through, activePrompt := now.Seq, (*string)(nil)
	if now.Turn != nil { // the client replays the running turn from its start
		through, activePrompt = now.Turn.Start-1, &now.Turn.Prompt
	}
	last, err := lastEventID(ctx, caller.Session, through)
	if err != nil {
		return err
	}
	return httpjson.Stream(w, func(out *jsonout.Writer) error {
		out.Raw(`{"lastEventId":"` + strconv.FormatInt(last, 10) + `","activePrompt":`)
		out.Value(activePrompt)
		out.Raw(`,"importedMessages":` + strconv.Itoa(now.Imported) + `,"messages":`)
		defer out.Raw("}")
		return out.Messages(now.Messages(ctx))
	})
}

func listWidgets(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	mounted, through, err := caller.Session.Widgets(r.Context())
	if err != nil {
		return err
	}
	last, err := lastEventID(r.Context(), caller.Session, through)
	if err != nil {
		return err
	}
	instances := make([]widgets.Instance, len(mounted.Active))
	for i, instance := range mounted.Active {
		instances[i] = widgets.Whole(instance)
	}
	return httpjson.Reply(w, http.StatusOK, object{"widgets": instances, "lastEventId": strconv.FormatInt(last, 10)})
}
