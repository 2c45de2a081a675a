//go:build unix

package command_test

import (
	"errors"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/testing/arenabin"
)

func TestPowerShell(t *testing.T) {
	arenabin.Require(t, "pwsh")
	h := newHost(t, command.Options{Shell: "pwsh"})
	if _, notes := h.Shell(); !strings.Contains(notes, "$env:NAME") {
		t.Errorf("the notes are %q", notes)
	}
	for _, c := range []struct {
		script, output string
		code           int
	}{
		{`$x = '` + strings.Repeat("😀", 40_000) + `'; "汉 ""$($x.Length)"" $env:ARENA_SCRIPT_0." # end`, "汉 \"80000\" .\n", 0},
		{`[pscustomobject]@{Name='表格'}; sh -c 'exit 7'`, "表格", 7},
		{`sh -c 'exit 7'; 'fine'`, "fine\n", 0},
		{`Get-Item absent`, "Cannot find path", 1},
		{`[pscustomobject]@{Name='last'} | Out-Host; exit 4`, "last", 4},
		{`throw '坏'`, "坏", 1},
		{`if (`, "Missing", 1},
	} {
		got, page := h.until(h.page("run_command", args{"command": c.script}), "")
		if !strings.Contains(got, c.output) || strings.Contains(got, "\x1b") || *page.ExitCode != c.code {
			t.Errorf("%.60s: exit code %d and %q", c.script, *page.ExitCode, got)
		}
	}
}

func TestAShellThatCannotBeUsedIsRefused(t *testing.T) {
	for _, name := range []string{"fish", "bash -l", "/absent/bash"} {
		if _, err := command.NewManager(command.Options{Shell: name}); !errors.Is(err, arenaerr.Configuration) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
