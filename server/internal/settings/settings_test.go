package settings_test

import (
	"errors"
	"slices"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/settings"
)

func open(t *testing.T, kept store.Settings, env map[string]string) *settings.Settings {
	t.Helper()
	s, err := settings.New(kept, func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func expect(t *testing.T, s *settings.Settings, name, value string, source settings.Source) {
	t.Helper()
	values, err := s.Read(t.Context())
	if err != nil || !slices.ContainsFunc(values, func(s settings.Setting) bool { return s.Name == name && s.Value == value && s.Source == source }) {
		t.Errorf("want %s=%q from the %s, got %+v, %v", name, value, source, values, err)
	}
}

func TestTheConsoleBeatsTheEnvironmentButForTheAddress(t *testing.T) {
	kept := store.NewMemory()
	first := open(t, kept, nil)
	expect(t, first, settings.RequireApproval, "true", settings.Default)
	for name, value := range map[string]string{
		settings.RequireApproval: " ON ", settings.GatewayPort: "8789", settings.PublicHost: "https://MCP.example.com/mcp", settings.Shell: "",
	} {
		if err := first.Set(t.Context(), name, value); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, first, settings.GatewayPort, "8789", settings.Console)

	second := open(t, kept, map[string]string{settings.RequireApproval: "No", settings.GatewayPort: "9000"})
	expect(t, second, settings.RequireApproval, "true", settings.Console)
	expect(t, second, settings.PublicHost, "mcp.example.com", settings.Console)
	expect(t, second, settings.GatewayPort, "9000", settings.Environment)
	if err := second.Reset(t.Context(), settings.RequireApproval); err != nil {
		t.Fatal(err)
	}
	expect(t, second, settings.RequireApproval, "false", settings.Environment)
}

func TestBadValuesAreRefused(t *testing.T) {
	s := open(t, store.NewMemory(), map[string]string{settings.GatewayHost: "[::1]"})
	for _, c := range []struct {
		name, value string
		code        arenaerr.Code
	}{
		{settings.LocalAuth, "maybe", arenaerr.Validation},
		{settings.LocalAuth, "", arenaerr.Validation},
		{settings.GatewayPort, "65536", arenaerr.Validation},
		{settings.PublicHost, "*.example.com", arenaerr.Validation},
		{settings.Shell, "fish", arenaerr.Validation},
		{settings.GatewayHost, "127.0.0.1", arenaerr.Conflict},
		{settings.AllowSelfApproval, "true", arenaerr.Conflict},
		{"ARENA_TOKEN", "x", arenaerr.NotFound},
	} {
		if err := s.Set(t.Context(), c.name, c.value); !errors.Is(err, c.code) {
			t.Errorf("%s=%s: got %v, want %s", c.name, c.value, err, c.code)
		}
	}
	if _, err := settings.New(store.NewMemory(), func(string) string { return "maybe" }); !errors.Is(err, arenaerr.Configuration) {
		t.Errorf("a bad variable gave %v", err)
	}
}
