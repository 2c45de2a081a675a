package agent_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

// playPrompt makes one call for each word of the prompt. A call's key is the
// prompt and its place, so that no two are alike.
func playPrompt(r arenatest.ModelRequest) arenatest.Reply {
	prompt := r.Last().Content
	if parts := r.Last().Parts; len(parts) > 0 {
		prompt = parts[len(parts)-1].Text
	}
	reply := say("Well", ", then.")
	if r.Last().Role == model.Tool {
		return reply
	}
	for i, word := range strings.Fields(prompt)[1:] {
		switch word {
		case "ask":
			reply = reply.Then(askColour)
		case "table":
			reply = reply.Then(showTable("t", i))
		default:
			reply = reply.Then(use(word, job{Key: fmt.Sprint(word, " ", i, " ", prompt)}))
		}
	}
	return reply
}

// advance waits until the turn ends or needs a person.
func (s session) advance() agent.Snapshot {
	now := s.snapshot()
	for now.Turn != nil && len(now.Pending) == 0 {
		for _, err := range s.Follow(s.ctx, now.Seq) {
			s.must(err)
			break
		}
		now = s.snapshot()
	}
	return now
}

func (s session) everything() string {
	widgets, _, err := s.Widgets(s.ctx)
	s.must(err)
	return s.encoded([]any{s.history(), widgets})
}

func TestPromisesHoldWhateverHappens(t *testing.T) {
	server := arenatest.NewModelServer(t)
	server.Otherwise(arenatest.Respond(playPrompt))
	tools := rapid.SliceOfN(rapid.SampledFrom([]string{"work", "peek", "risky", "risky_peek", "script", "ask", "table"}), 0, 4)
	actions := rapid.SliceOfN(rapid.SampledFrom([]string{"submit", "submit", "allow", "allow", "deny", "cancel", "crash", "restart"}), 3, 14)
	rapid.Check(t, func(rt *rapid.T) {
		w := newWorld(rt, t.TempDir(), server)
		if rapid.IntRange(0, 4).Draw(rt, "store") == 2 {
			w.useSQLite()
		}
		p := w.start()
		s := p.create()
		allowed, accepted := map[string]bool{}, 0
		for i, action := range actions.Draw(rt, "actions") {
			switch action {
			case "submit":
				_, err := s.Submit(w.ctx, agent.Prompt{Text: fmt.Sprint(i, " ", strings.Join(tools.Draw(rt, "tools"), " "))})
				if err == nil {
					accepted++
				} else {
					w.fails(err, arenaerr.Busy)
				}
			case "allow", "deny":
				for _, request := range s.advance().Pending {
					if request.Approval == nil {
						w.must(s.Answer(w.ctx, request.RequestID, red, ""))
						continue
					}
					var j job
					w.must(json.Unmarshal(request.Approval.Params, &j))
					allowed[j.Key] = action == "allow"
					w.must(s.Approve(w.ctx, request.RequestID, allowed[j.Key], ""))
				}
			case "cancel":
				_, err := s.Cancel(w.ctx)
				w.must(err)
			default:
				map[string]func(){"crash": p.crash, "restart": p.shutDown}[action]()
				p = w.start()
				s = p.reopen(s.ID())
			}
		}
		_, err := s.Cancel(w.ctx)
		w.must(err)
		s.verify()
		w.equal(len(all[entry.TurnEnded](s)), accepted)
		w.mu.Lock()
		runs := maps.Clone(w.runs)
		w.mu.Unlock()
		for key, n := range runs {
			if n > 1 || !allowed[key] && (strings.HasPrefix(key, "risky") || strings.HasPrefix(key, "script")) {
				rt.Fatalf("%q ran %d times; allowed: %t", key, n, allowed[key])
			}
		}
		live := s.everything()
		p.crash()
		w.equal(w.start().reopen(s.ID()).everything(), live)
	})
}

func TestAnyCursorFollowsWithNoGapOrRepeat(t *testing.T) {
	w := onSQLite(t)
	w.model.Otherwise(arenatest.Respond(playPrompt))
	p := w.start()
	rapid.Check(t, func(rt *rapid.T) {
		s := p.create()
		s.world = newWorld(rt, w.dir, w.model)
		s.submit("0 work table")
		after := rapid.Int64Range(0, 24).Draw(rt, "after")
		var followed []entry.Entry
		for entries, err := range s.Follow(s.ctx, after) {
			s.must(err)
			followed = append(followed, entries...)
			if _, ended := followed[len(followed)-1].Body.(entry.TurnEnded); ended {
				break
			}
		}
		s.equal(s.encoded(followed), s.encoded(s.entries()[after:]))
	})
}
