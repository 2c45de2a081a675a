package model_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func TestTheNextModelTakesOverInAnOutage(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Say("Hel").Then(arenatest.Cut()), arenatest.Say("Hello"))
	m := fromEnv(t, "openai/a", "ARENA_FALLBACK_MODELS=openai/a,,anthropic/b ARENA_MODEL_MAX_RETRIES=0 ARENA_API_BASE="+srv.URL)
	out := succeed(t, m, ask())
	equal(t, []string{"openai/a", "anthropic/b", "Hello"}, []string{m.Name(), out.Model, out.Message.Content})
	if len(out.restarts) != 1 || !strings.HasPrefix(out.restarts[0], "anthropic/b takes over from openai/a") {
		t.Errorf("the restarts are %q", out.restarts)
	}
}

func TestOnlyAnOutageReachesTheFallback(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	first := arenatest.NewModelServer(t, arenatest.Status(400, "bad"), arenatest.Status(401, "bad"), arenatest.Say("x"), arenatest.Do(cancel).Then(arenatest.Hang()))
	m := model.Chain(first.Model(), arenatest.NewModelServer(t).Model()) // a request to the second fails the test
	for range 2 {
		wantError(t, stream(t, m, ask()).err, arenaerr.Model, "bad")
	}
	_, err := m.Stream(ctx, ask(), func(model.Delta) error { return model.ErrOutage })
	equal(t, true, errors.Is(err, model.ErrOutage))
	_, err = m.Stream(ctx, ask(), discard)
	wantError(t, err, arenaerr.Cancelled, "")
}

func TestAFailedModelRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down := &recorder{status: http.StatusServiceUnavailable}
		m := model.Chain(client(t, model.Options{MaxRetries: -1, Transport: down}), fromEnv(t, "mock/widgets", ""))
		for _, want := range []int{1, 1, 2} {
			equal(t, "mock/widgets", succeed(t, m, ask()).Model)
			equal(t, want, len(down.went))
			time.Sleep(40 * time.Second)
		}
	})
}

func TestEachKeyGoesToItsOwnEndpoint(t *testing.T) {
	const openAI, anthropic, local = "api.openai.com/v1/chat/completions ", "api.anthropic.com/v1/messages ", "127.0.0.1:1/v1/chat/completions "
	for env, want := range map[string][]string{
		"ARENA_MODEL=a ARENA_API_KEY=k ANTHROPIC_API_KEY=a ARENA_FALLBACK_MODELS=anthropic/b,c":                         {openAI + "k", anthropic + "a", openAI + "k"},
		"ARENA_MODEL=anthropic/a ARENA_API_KEY=k OPENAI_API_KEY=o ARENA_FALLBACK_MODELS=b OPENAI_BASE_URL=" + unusedURL: {anthropic + "k", local},
		"ARENA_API_KEY=k OPENAI_API_KEY=o GEMINI_API_KEY=g":                                                             {openAI + "o"},
		"ARENA_API_KEY=k OPENAI_API_KEY=o ANTHROPIC_API_KEY=a":                                                          {anthropic + "a"},
		"ARENA_MODEL=anthropic/a ARENA_API_KEY=k OPENAI_API_KEY=o ARENA_FALLBACK_MODELS=b":                              {anthropic + "k", openAI + "o"},
		"ARENA_API_KEY=k": nil,
		"OPENAI_API_KEY=o ARENA_API_BASE=" + unusedURL: nil,
	} {
		r := &recorder{status: http.StatusServiceUnavailable}
		m, err := model.FirstAvailableWith(environment(env+" ARENA_MODEL_MAX_RETRIES=0"), r)
		equal(t, nil, err)
		equal(t, want != nil, errors.Is(stream(t, m, ask()).err, model.ErrOutage))
		equal(t, want, r.went)
	}
	_, err := model.FromEnv("a", environment("ARENA_API_KEY=k ARENA_FALLBACK_MODELS=anthropic/b"))
	wantError(t, err, arenaerr.Configuration, "set ANTHROPIC_API_KEY")
}
