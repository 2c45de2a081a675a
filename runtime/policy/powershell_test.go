package policy_test

import (
	"testing"

	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
)

func wantPowerShell(t *testing.T, p *policy.Policy, effect runtime.Effect, rule string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		r := bash(command)
		r.Tool.Hints.PowerShell = true
		want(t, p, r, effect, rule)
	}
}

func TestPowerShellIsAllowedOnlyWhereBothShellsReadAlike(t *testing.T) {
	p := newPolicy(t, nil, `rules: [{effect: allow, commands: ["echo *", "git *", "A=* git *", "Get-Item *", "iex *"]}]`)
	wantPowerShell(t, p, allow, "", "git status", "git log -n 5 --format=a.b HEAD~1 2>&1 | echo", "Get-Item 'a b' \"表格.csv\"; echo a\n", "git add . && git diff")
	differing := []string{
		`echo \; touch x`, `echo "\"; touch x; echo \""`, `echo \(touch\ x\)`, "echo 'a’; touch x; echo ‘b'", `echo "a”; touch x; echo “b"`,
		"echo \"\\$(touch x)\"", "echo a,b", "echo @x", "git --% x", "git -a.b", "git ''", "echo\u00a0a; echo 'a\u2028'", "A=/../x git status", "time git status",
		"cat() { :; }", "echo <<'E'\ntouch x\nE", "iex 'touch x'",
	}
	wantPowerShell(t, p, ask, "no-rule", differing...)
	wantCommands(t, p, allow, "", differing[:6]...)
}

func TestPowerShellDoesNotSlipPastADenyOrAGuard(t *testing.T) {
	p := newPolicy(t, openWorkspace(t, t.TempDir()), `rules: [{name: no, effect: deny, commands: rm}]`, policy.Defaults(sandboxed)...)
	wantPowerShell(t, p, deny, "no", "RM x", `.\bin\rm.exe x`, `echo \; rm x`)
	wantPowerShell(t, p, ask, "no", "echo 'a’; rm x; echo ‘b'", "Invoke-Expression 'rm x'", "cmd /c rm x", "echo a | % { rm x }")
	wantPowerShell(t, p, allow, "default:commands", "Get-ChildItem -Recurse src", "")

	p = newPolicy(t, openWorkspace(t, t.TempDir()), "", policy.Defaults(sandboxed)...)
	wantPowerShell(t, p, ask, "default:secrets", `Get-Content .\.env`)
	wantPowerShell(t, p, allow, "default:commands", `Get-Content .\src\main.go`)
}
