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

// AuditQuery selects from the audit trail. Its zero value is all of it, oldest first.
type AuditQuery struct {
	Session     string // only this session's
	NewestFirst bool
	After       int64 // the Position of the entry to go on from, in that order
}

// Audit yields the audit trail, which includes sessions that have been deleted.
func (h *Host) Audit(ctx context.Context, query AuditQuery) iter.Seq2[AuditEntry, error] {
	return func(yield func(AuditEntry, error) bool) {
		for rest := query; ; {
			records, err := h.store.Audit(ctx, rest.page())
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
				rest.After = record.Position
			}
		}
	}
}

func (q AuditQuery) page() store.AuditQuery {
	if q.NewestFirst {
		return store.AuditQuery{Session: q.Session, Before: cmp.Or(q.After, math.MaxInt64), Limit: auditPage}
	}
	return store.AuditQuery{Session: q.Session, After: q.After, Limit: auditPage}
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
