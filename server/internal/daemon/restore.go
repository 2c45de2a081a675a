package daemon

import (
	"context"
	"net/http"
	"os"
	"strings"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/jsonout"
	"github.com/arena/arena/server/internal/route"
)

// finder returns the session that a request wants restored, given the cwd of its body.
type finder func(r *http.Request, caller auth.Caller, cwd *string) (*session, error)

func (f *Face) inWorkspace(r *http.Request, caller auth.Caller, cwd *string) (*session, error) {
	place, err := f.workplace(r.Context(), cwd)
	if err != nil {
		return nil, err
	}
	switch s, err := f.find(r.Context(), r.PathValue("id"), caller); {
	case err != nil || s != nil && s.Dir == place.Dir && !s.standalone():
		return s, err
	case s != nil && f.clients(s.record) > 0:
		return nil, refuse(http.StatusConflict, "session_workspace_conflict", "the session is open in another workspace: give that as cwd",
			"sessionId", s.ID(), "liveWorkspaceCwd", s.cwd())
	}
	return nil, notFound(r.PathValue("id"))
}

// restore makes the handler of a load, or without the history, of a resume.
func (f *Face) restore(find finder, withHistory bool) route.Handler {
	return func(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
		ctx := r.Context()
		var body struct {
			Dir  *string `json:"cwd"`
			Mode any     `json:"approvalMode"`
		}
		if err := read(r, &body, ""); err != nil {
			return err
		}
		s, err := find(r, caller, body.Dir)
		if err != nil {
			return err
		}
		reply, now, err := f.reopen(ctx, s, body.Mode)
		if err != nil {
			return err
		}
		if withHistory {
			return httpjson.Stream(w, func(out *jsonout.Writer) error { return s.writeLoaded(ctx, out, reply, now) })
		}
		head, err := s.head(ctx)
		if err != nil {
			return err
		}
		reply["lastEventId"] = head.ID
		return httpjson.Reply(w, http.StatusOK, reply)
	}
}

func (f *Face) reopen(ctx context.Context, s *session, approvalMode any) (reply object, now agent.Snapshot, err error) {
	defer f.lock(s.ID())()
	if err := s.changeMode(ctx, approvalMode); err != nil {
		return nil, now, err
	}
	_, missing := os.Stat(s.Dir)
	if err := s.makeFolder(ctx); err != nil {
		return nil, now, err
	}
	attached, err := f.attach(ctx, s)
	if err != nil {
		return nil, now, err
	}
	now, err = s.Snapshot(ctx)
	reply = s.describe(attached, now)
	reply["state"], reply["eventEpoch"] = object{}, s.epoch()
	if s.standalone() && missing != nil {
		reply["workingDirectory"] = object{"state": "recreated", "warnings": []string{"The session's folder was gone, so it starts empty."}}
	}
	return reply, now, err
}

// changeMode applies a request's approvalMode, if it has one.
func (s *session) changeMode(ctx context.Context, approvalMode any) error {
	mode, err := modeOf(approvalMode)
	if err != nil || approvalMode == nil {
		return err
	}
	return s.SetMode(ctx, mode)
}

// writeLoaded writes a reply with the whole history, in memory for one message at a time.
func (s *session) writeLoaded(ctx context.Context, out *jsonout.Writer, reply object, now agent.Snapshot) error {
	out.Raw("{")
	for name, value := range reply {
		out.Value(name)
		out.Raw(":")
		out.Value(value)
		out.Raw(",")
	}
	out.Raw(`"compactedReplay":[`)
	list, inJournal, p := merger{out: out}, false, new(position)
	startJournal := func() {
		list.flush()
		out.Raw(`],"liveJournal":[`)
		list, inJournal = merger{out: out}, true
	}
	err := s.walk(ctx, p, func(e entry.Entry, frames []frame) bool {
		if now.Turn != nil && e.Seq == now.Turn.Start {
			startJournal()
		}
		for _, f := range frames {
			list.add(f.asPast())
		}
		return true
	})
	if !inJournal {
		startJournal()
	}
	list.flush()
	out.Raw(`],"lastEventId":`)
	out.Value(p.ID)
	out.Raw("}")
	return err
}

// merger writes the frames of an array. A run of the agent's text becomes one frame,
// under the id of its last.
type merger struct {
	out       *jsonout.Writer
	separator string
	run       frame // the last of the run, if there is one
	kind      string
	words     strings.Builder
}

func (m *merger) add(f frame) {
	data, _ := f.Data.(update)
	piece, isText := data.Update.(chunk)
	isText = isText && piece.Meta == nil && piece.Kind != userChunk
	if !isText || piece.Kind != m.kind || m.words.Len() > maxTextBytes {
		m.flush()
	}
	if !isText {
		m.write(f)
		return
	}
	m.run, m.kind = f, piece.Kind
	m.words.WriteString(piece.Content.Text)
}

func (m *merger) flush() {
	if data, ok := m.run.Data.(update); ok {
		m.run.Data = update{data.Session, chunk{Kind: m.kind, Content: text(m.words.String())}}
		m.write(m.run)
		m.run = frame{}
		m.words.Reset()
	}
}

func (m *merger) write(f frame) {
	m.out.Raw(m.separator)
	m.out.Value(f)
	m.separator = ","
}
