package daemon

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/httpjson"
)

const (
	maxPrompts    = 5 // of a session, running or waiting
	maxDeadlineMS = 24 * 60 * 60 * 1000
)

// block is a part of a prompt, in the Agent Client Protocol's terms.
type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Data     string `json:"data"`
	URI      string `json:"uri"`
	Name     string `json:"name"`
	Resource struct {
		URI  string  `json:"uri"`
		Text *string `json:"text"`
		Blob string  `json:"blob"`
	} `json:"resource"`
}

func promptOf(blocks []block) (prompt agent.Prompt, err error) {
	var texts []string
	for i, b := range blocks {
		switch {
		case b.Type == "text":
			texts = append(texts, b.Text)
		case b.Type == "resource_link" && b.URI != "":
			texts = append(texts, fmt.Sprintf("[%s](%s)", cmp.Or(b.Name, b.URI), b.URI))
		case b.Type == "resource" && b.Resource.Text != nil:
			texts = append(texts, fmt.Sprintf("Content of %s:\n%s", cmp.Or(b.Resource.URI, "an attachment"), *b.Resource.Text))
		case b.Type == "image", b.Type == "resource":
			data, err := base64.StdEncoding.DecodeString(cmp.Or(b.Data, b.Resource.Blob))
			if err != nil || len(data) == 0 {
				return prompt, malformed(fmt.Sprintf("block %d of the prompt needs its content in base64", i+1))
			}
			prompt.Images = append(prompt.Images, agent.Image{Data: data})
		default:
			return prompt, malformed(fmt.Sprintf("block %d of the prompt must be a text, an image, a resource_link with a uri, or a resource", i+1))
		}
	}
	if prompt.Text = strings.Join(texts, "\n\n"); strings.TrimSpace(prompt.Text) == "" && prompt.Images == nil {
		return prompt, malformed("prompt must be an array of blocks with some text or an image")
	}
	return prompt, nil
}

func (f *Face) prompt(w http.ResponseWriter, r *http.Request, s *session) error {
	var body struct {
		Blocks     []block `json:"prompt"`
		DeadlineMS *int64  `json:"deadlineMs"`
	}
	if err := read(r, &body, ""); err != nil {
		return err
	}
	prompt, err := promptOf(body.Blocks)
	if err != nil {
		return err
	}
	if ms := body.DeadlineMS; ms != nil && (*ms < 1 || *ms > maxDeadlineMS) {
		return malformed(fmt.Sprintf("deadlineMs is a whole number from 1 to %d", maxDeadlineMS))
	}
	reply, err := f.startTurn(r.Context(), s, func(now agent.Snapshot, turn string) error {
		if pending := pendingPrompts(now); pending >= maxPrompts {
			return refuse(http.StatusServiceUnavailable, "prompt_queue_full", fmt.Sprintf("the session has %d prompts already: wait for one to end", pending),
				"sessionId", s.ID(), "limit", maxPrompts, "pendingCount", pending)
		}
		prompt.ID = turn
		_, err := s.Enqueue(r.Context(), prompt)
		return err
	})
	if err != nil {
		return err
	}
	if body.DeadlineMS != nil {
		s.withdrawAfter(context.WithoutCancel(r.Context()), time.Duration(*body.DeadlineMS)*time.Millisecond, prompt.ID)
	}
	return httpjson.Reply(w, http.StatusAccepted, reply)
}

func pendingPrompts(now agent.Snapshot) int {
	if now.Turn != nil {
		return len(now.Queue) + 1
	}
	return len(now.Queue)
}

// startTurn has start admit a turn, and returns where its events will follow.
func (f *Face) startTurn(ctx context.Context, s *session, start func(now agent.Snapshot, turn string) error) (object, error) {
	defer f.lock(s.ID())()
	if err := cmp.Or(f.checkOpen(ctx, s), f.mayWork(ctx, s)); err != nil {
		return nil, err
	}
	head, err := s.head(ctx)
	if err != nil {
		return nil, err
	}
	now, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	prompt, turn := s.newTurn()
	return object{"promptId": prompt, "lastEventId": head.ID, "eventEpoch": s.epoch()}, start(now, turn)
}

// withdrawAfter ends a prompt that is still queued or running by then.
func (s *session) withdrawAfter(ctx context.Context, limit time.Duration, turn string) {
	handle := s.Session
	time.AfterFunc(limit, func() {
		if waited, err := handle.Dequeue(ctx, turn); err == nil && !waited {
			_, _ = handle.CancelTurn(ctx, turn) // a host that has closed has ended it
		}
	})
}

func (f *Face) carryOn(w http.ResponseWriter, r *http.Request, s *session) error {
	interruption := "none"
	reply, err := f.startTurn(r.Context(), s, func(now agent.Snapshot, turn string) error {
		switch now.Interruption {
		case agent.InterruptedPrompt:
			interruption = "interrupted_prompt"
		case agent.InterruptedWork:
			interruption = "interrupted_turn"
		}
		_, err := s.Continue(r.Context(), turn)
		return err
	})
	if errors.Is(err, arenaerr.Busy) || errors.Is(err, arenaerr.Conflict) {
		reply = object{}
	} else if err != nil {
		return err
	}
	reply["accepted"], reply["interruption"] = err == nil, interruption
	return httpjson.Reply(w, http.StatusOK, reply)
}

func (f *Face) cancel(w http.ResponseWriter, r *http.Request, s *session) error {
	return httpjson.Done(w, s.cancelTurn(context.WithoutCancel(r.Context())))
}

// cancelTurn ends the turn that is open now, and no queued one that follows it.
func (s *session) cancelTurn(ctx context.Context) error {
	now, err := s.Snapshot(ctx)
	if err != nil || now.Turn == nil {
		return err
	}
	if err := s.note(ctx, cancelling, note{Turn: now.Turn.ID}); err != nil {
		return err
	}
	_, err = s.CancelTurn(ctx, now.Turn.ID)
	return err
}

func (f *Face) close(w http.ResponseWriter, r *http.Request, s *session) error {
	ctx := context.WithoutCancel(r.Context())
	defer f.lock(s.ID())()
	if err := f.checkOpen(ctx, s); err != nil {
		return err
	}
	now, err := s.Snapshot(ctx)
	if err != nil {
		return err
	}
	for _, queued := range now.Queue {
		if _, err := s.Dequeue(ctx, queued.ID); err != nil {
			return err
		}
	}
	if err := s.cancelTurn(ctx); err != nil {
		return err
	}
	// In this order, a new subscriber that has the note behind it finds the session closed.
	if err := s.update(ctx, func(kept *record) { kept.Closed = true }); err != nil {
		return err
	}
	return httpjson.Done(w, s.note(ctx, closed, note{}))
}
