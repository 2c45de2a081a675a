package shell

import (
	"fmt"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

const maxArgumentBytes = 100_000 // Linux refuses one of 128 KB

// Shell is the name or path of the program that runs scripts. Empty is the system's.
type Shell string

// Path returns the program: by default bash, and on Windows pwsh or else PowerShell 5.1.
func (s Shell) Path() string {
	switch {
	case s != "":
		return string(s)
	case goruntime.GOOS != "windows":
		return "bash"
	}
	if _, err := exec.LookPath("pwsh"); err == nil {
		return "pwsh"
	}
	return "powershell"
}

// Name returns the program without its folder and extension.
func (s Shell) Name() string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(s.Path())), ".exe")
}

// IsPowerShell reports whether it is either edition of PowerShell.
func (s Shell) IsPowerShell() bool {
	return s.Name() == "powershell" || strings.HasPrefix(s.Name(), "pwsh")
}

// Check says why the shell cannot be used, if it cannot.
func (s Shell) Check() error {
	if !s.IsPowerShell() && !slices.Contains([]string{"bash", "zsh", "sh", "dash", "ksh"}, s.Name()) {
		return arenaerr.Configuration.Errorf("%q is not a supported shell: name bash, zsh, sh, dash, ksh, pwsh or powershell, without arguments", s)
	}
	if _, err := exec.LookPath(s.Path()); err != nil {
		return arenaerr.Configuration.Errorf("the shell cannot be run: %w; install it, or give its full path", err)
	}
	return nil
}

// Notes tell a model which syntax to write.
func (s Shell) Notes() string {
	const powerShell = "Write PowerShell, not bash: $env:NAME for a variable, $null for /dev/null, a backtick to escape, " +
		"& before a quoted program path, and here-strings for heredocs. The exit code is that of the last statement. " +
		"Before an exit, pipe objects to Out-Host, or their table is lost."
	switch {
	case s.Name() == "powershell":
		return "Commands run in Windows PowerShell 5.1. " + powerShell + " It has no &&, ||, ?: or ??: write a; if ($?) { b }. " +
			"Give Get-Content -Encoding UTF8. Files written by > start with a byte order mark. Do not add 2>&1 to a program, which turns its stderr into a failure. " +
			"Double quotes inside a program's argument need a backslash. For curl, write curl.exe."
	case s.IsPowerShell():
		return "Commands run in PowerShell 7. " + powerShell + " && and || work."
	}
	return "Commands run in " + s.Name() + "."
}

// Program returns the program that runs script, on a terminal if one is given.
func (s Shell) Program(place Place, script string, terminal *Size) (Program, error) {
	if strings.ContainsRune(script, 0) {
		return Program{}, arenaerr.Validation.Errorf(`the command contains a NUL character; write it as \0 with printf`)
	}
	script, err := s.ToReal(place, script)
	if err != nil {
		return Program{}, err
	}
	program := Program{Place: place, Terminal: terminal}
	if s.IsPowerShell() {
		program.Args, program.Env = powerShellCall(s.Path(), script, terminal != nil)
	} else {
		program.Args = append([]string{s.Path()}, bashArguments(script)...)
	}
	return program, nil
}

// ToReal returns the script that does, in the workspace's real folder, what script says.
func (s Shell) ToReal(place Place, script string) (string, error) {
	home := mappingOf(place.Workspace)
	if s.IsPowerShell() && home.seen != home.real && strings.ContainsFunc(home.real, needsQuoting) && occurrences(script, home.seen) != nil {
		return "", arenaerr.Validation.Errorf("the command was not run: use relative paths in place of %s", home.seen)
	}
	return home.toReal(script)
}

// bashArguments ask for no login shell: /etc/profile would reset PATH and so lose
// the user's toolchains, and the profile in HOME is a file that the model can write.
func bashArguments(script string) []string {
	if len(script) <= maxArgumentBytes {
		return []string{"-c", "--", script}
	}
	arguments := []string{"-c", `eval "set --; $(printf %s "$@")"`, "bash"}
	for start := 0; start < len(script); start += maxArgumentBytes {
		arguments = append(arguments, script[start:min(len(script), start+maxArgumentBytes)])
	}
	return arguments
}

// powerShellStart runs the script that is spread over variables, where no quoting
// can change it and Windows' limit on a command line does not count. Left to
// itself, PowerShell would write in the console's code page and report every
// failure as 1. Out-Default prints a pending table, which exit would drop.
const powerShellStart = `$OutputEncoding = New-Object Text.UTF8Encoding $false; ` +
	`try { [Console]::OutputEncoding = $OutputEncoding } catch {}; ` +
	`$ProgressPreference = 'SilentlyContinue'; $PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'; ` +
	`$ArenaScript = ''; foreach ($ArenaPart in 0..%d) { $ArenaPart = 'ARENA_SCRIPT_' + $ArenaPart; ` +
	`$ArenaScript += [Environment]::GetEnvironmentVariable($ArenaPart); [Environment]::SetEnvironmentVariable($ArenaPart, [NullString]::Value) }; ` +
	`try { $ArenaScript = [ScriptBlock]::Create($ArenaScript) } catch { [Console]::Error.WriteLine($_.Exception.InnerException.Message); exit 1 }; ` +
	`$ArenaOK = $true; . $ArenaScript | Out-Default; ` +
	`if ($ArenaOK) { exit 0 }; if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1`

func powerShellCall(path, script string, interactive bool) (args, env []string) {
	const runesPerVariable = 16_000 // Windows takes 32,767 UTF-16 units
	for part := range slices.Chunk([]rune(script+"\n\n$ArenaOK = $?"), runesPerVariable) {
		env = append(env, fmt.Sprintf("ARENA_SCRIPT_%d=%s", len(env), string(part)))
	}
	args = []string{path, "-NoLogo", "-NoProfile"}
	if !interactive {
		args = append(args, "-NonInteractive")
	}
	args = append(args, "-Command", fmt.Sprintf(powerShellStart, len(env)-1))
	return args, append(env, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
}
