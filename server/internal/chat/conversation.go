package chat

import (
	"net/http"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/workbench"
)

func showStatus(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	now, err := caller.Session.Snapshot(r.Context())
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{
		"running": now.Turn != nil, "compacting": now.Compacting, "interrupted": now.Interruption != agent.NotInterrupted,
		"queue": queueRows(now.Queue), "usage": now.Usage, "contextTokens": now.ContextTokens,
	})
}

func continueTurn(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	var body struct {
		MessageID string `json:"messageId"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	}
	receipt, err := caller.Session.Continue(r.Context(), body.MessageID)
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusAccepted, acknowledgement(caller.Session, receipt))
}

func compact(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	var body struct {
		Instructions string `json:"instructions"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	}
	ended, err := caller.Session.Compact(r.Context(), body.Instructions)
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, compactionOf(ended))
}

type compaction struct {
	Reason       entry.CompactionReason `json:"reason"`
	Summary      string                 `json:"summary,omitempty"`
	TokensBefore int                    `json:"tokensBefore,omitempty"`
	Error        *workbench.Failure     `json:"error,omitempty"`
}

func compactionOf(ended entry.CompactionEnded) compaction {
	return compaction{ended.Reason, ended.Summary, ended.TokensBefore, workbench.FailureOf(ended.Error)}
}
