package agent

import (
	"cmp"
	"context"
	"iter"
	"math"
	"time"

	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/internal/redact"
	"github.com/arena/arena/runtime/store"
)

const auditPage = 500

// AuditEntry is one call in the audit trail.
type AuditEntry struct {
	Position int64     `json:"position"` // among the entries of all sessions
	Time     time.Time `json:"time"`     // when the call ended
	Session  string    `json:"sessionId"`
	Turn     string    `json:"turnId,omitempty"`
	entry.Audited
}

// Audit yields the audit trail after a position, oldest first: of one session,
// or with no id, of all. It includes sessions that have been deleted.
func (h *Host) Audit(ctx context.Context, session string, after int64) iter.Seq2[AuditEntry, error] {
	return h.audit(ctx, store.AuditQuery{Session: session, After: after, Limit: auditPage})
}

// AuditBefore is [Host.Audit] backwards: newest first, from before a position or,
// for zero, from the end.
func (h *Host) AuditBefore(ctx context.Context, session string, before int64) iter.Seq2[AuditEntry, error] {
	return h.audit(ctx, store.AuditQuery{Session: session, Before: cmp.Or(before, math.MaxInt64), Limit: auditPage})
}

func (h *Host) audit(ctx context.Context, first store.AuditQuery) iter.Seq2[AuditEntry, error] {
	return func(yield func(AuditEntry, error) bool) {
		for query := first; ; {
			records, err := h.store.Audit(ctx, query)
			if err != nil {
				yield(AuditEntry{}, err)
			}
			if len(records) == 0 {
				return
			}
			for _, record := range records {
				e, err := entry.Decode(record.Record)
				audited, _ := e.Body.(entry.Audited)
				if !yield(AuditEntry{record.Position, record.Time.UTC(), record.Session, record.Turn, audited}, err) || err != nil {
					return
				}
				if query.Before > 0 {
					query.Before = record.Position
				} else {
					query.After = record.Position
				}
			}
		}
	}
}

func (s *Session) auditOf(c *openCall, e runtime.ToolFinished) entry.Audited {
	secrets := s.host.options.Secrets
	audited := entry.Audited{
		CallID: c.ID, Name: redact.Text(c.Name, secrets), Params: redact.JSON(c.Params, secrets), Origin: c.Origin,
		User: s.info.User, Profile: s.settings.Setup.Profile,
		Decision: e.Decision, AnsweredBy: e.AnsweredBy,
		Outcome: "success", DurationMS: float64(e.Duration.Microseconds()) / 1000,
	}
	audited.Decision.Reason = redact.Text(e.Decision.Reason, secrets)
	if failure := e.Result.Error; failure == errOutcomeUnknown {
		audited.Outcome = "unknown"
	} else if failure != nil {
		audited.Outcome = string(failure.Code)
	}
	return audited
}
