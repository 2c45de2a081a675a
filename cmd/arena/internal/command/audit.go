package command

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
)

const (
	failureOutcome = "failure"
	argumentsWidth = 80
)

type auditFlags struct {
	session, tool, origin, outcome, rule, user string
	since, until                               moment
	limit                                      int
	json                                       bool
}

func auditCommand() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show who called what, under which rule and with what outcome",
		Example: `  arena audit --tool bash --outcome denied --since 24h
  arena audit --json > audit.jsonl`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.check(); err != nil {
				return err
			}
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error { return flags.print(cmd.Context(), a.Host) })
		},
	}
	set := cmd.Flags()
	set.StringVar(&flags.session, "session-id", "", "only the session with this `id`")
	set.StringVar(&flags.tool, "tool", "", "only tools that match this `glob`")
	set.StringVar(&flags.origin, "origin", "", "only this `caller`: "+strings.Join(origins, ", "))
	set.StringVar(&flags.outcome, "outcome", "", "only this `outcome`: success, failure, unknown, or an error's code such as denied")
	set.StringVar(&flags.rule, "rule", "", "only rules that match this `glob`")
	set.StringVar(&flags.user, "user", "", "only this user's `id`")
	set.Var(&flags.since, "since", "only calls that ended at or after this time: "+momentForms)
	set.Var(&flags.until, "until", "only calls that ended before this time")
	set.IntVar(&flags.limit, "limit", 0, "only the newest `n` that match")
	set.BoolVar(&flags.json, "json", false, "print JSON Lines, an entry a line")
	return cmd
}

func (f auditFlags) check() error {
	for flag, glob := range map[string]string{"tool": f.tool, "rule": f.rule} {
		if _, err := path.Match(glob, ""); err != nil {
			return arenaerr.Validation.Errorf("--%s %q is not a valid glob: close each [, or escape it with a backslash", flag, glob)
		}
	}
	switch {
	case f.limit < 0:
		return arenaerr.Validation.Errorf("--limit must not be negative")
	case !f.until.IsZero() && !f.since.Before(f.until.Time):
		return arenaerr.Validation.Errorf("--since must be before --until")
	case f.origin != "":
		return oneOf("origin", f.origin, origins)
	}
	return nil
}

func (f auditFlags) matches(e agent.AuditEntry) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	like := func(glob, got string) bool {
		matched, _ := path.Match(glob, strings.ReplaceAll(got, "/", "_")) // so that * matches any name
		return matched || is(glob, got)
	}
	outcome := strings.ToLower(f.outcome)
	return like(f.tool, e.Name) && like(f.rule, e.Decision.Rule) && is(f.origin, string(e.Origin.Kind)) && is(f.user, e.User) &&
		(is(outcome, e.Outcome) || outcome == failureOutcome && e.Outcome != "success") &&
		!e.Time.Before(f.since.Time) && (f.until.IsZero() || e.Time.Before(f.until.Time))
}

// entries yields the matches, oldest first. It holds no more of them than the limit.
func (f auditFlags) entries(ctx context.Context, host *agent.Host) iter.Seq2[agent.AuditEntry, error] {
	return func(yield func(agent.AuditEntry, error) bool) {
		var newest []agent.AuditEntry
		for e, err := range host.Audit(ctx, agent.AuditQuery{Session: f.session}) {
			switch {
			case err == nil && !f.matches(e):
			case err == nil && f.limit > 0:
				newest = append(newest[max(0, len(newest)+1-f.limit):], e)
			case !yield(e, err):
				return
			}
		}
		for _, e := range newest {
			if !yield(e, nil) {
				return
			}
		}
	}
}

func (f auditFlags) print(ctx context.Context, host *agent.Host) error {
	table := terminal.NewTable(os.Stdout, "TIME", "SESSION", "USER", "ORIGIN", "TOOL", "RULE", "ANSWERED BY", "OUTCOME", "MS", "ARGUMENTS")
	for e, err := range f.entries(ctx, host) {
		if err == nil && f.json {
			err = terminal.WriteJSON(os.Stdout, e)
		} else if err == nil {
			table.Row(localTime(e.Time), e.Session, e.User, originName(e.Origin), e.Name, e.Decision.Rule, e.AnsweredBy,
				e.Outcome, fmt.Sprintf("%.0f", e.DurationMS), terminal.Shorten(string(e.Params), argumentsWidth))
		}
		if err != nil {
			return err
		}
	}
	if f.json {
		return nil
	}
	return table.End("no call in the audit trail matches")
}

func originName(origin executor.Origin) string {
	if origin.ID == "" {
		return string(origin.Kind)
	}
	return string(origin.Kind) + ":" + origin.ID
}

// moment is a flag for a time, in the local zone unless it names one.
type moment struct{ time.Time }

const momentForms = "2030-01-31, 2030-01-31 14:00, 2030-01-31T14:00:00Z, or how long ago, as in 90m or 7d"

func (m *moment) Set(text string) error {
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			m.Time = t
			return nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		m.Time = time.Now().Add(-ago)
		return nil
	}
	count, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(count, 10, 16); err == nil && inDays {
		m.Time = time.Now().AddDate(0, 0, -int(days))
		return nil
	}
	return fmt.Errorf("write it as %s", momentForms)
}

func (m *moment) String() string {
	if m.IsZero() {
		return ""
	}
	return localTime(m.Time)
}

func (*moment) Type() string { return "time" }
