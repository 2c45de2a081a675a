package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/arena/arena/runtime/policy"
)

func TestAllowNeedsEverythingInTheLine(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	link(t, w, "link.log", "main.go")
	p := newPolicy(t, w, `
rules:
  - effect: allow
    commands: [ls, git status, "go test *", "echo *", "cat *", "cd *", "printf *", "test *", "find *", "timeout *", "bash *", "xargs env *"]
    redirects: "*.log"
  - effect: allow
    commands: [pwd, "CGO_ENABLED=0 go build *", "sudo make *", "sh -c 'a > b'", "wc *.go"]`)
	wantCommands(t, p, allow, "", "ls", " 'l's # list", "ls && git status", "go test", "go test -run 'A|B' ./...", "ls | cat; pwd\n(ls) &",
		"ls 2>&1 >/dev/null", "ls > a.log", "cat < ./a.log", "cat <<'E'\n$(touch x)\nE", "echo '$(touch x)' \\$HOME", "if ls; then pwd; fi",
		"CGO_ENABLED=0 go build .", "timeout 5 ls", "sudo make all", "sh -c 'a > b'", "bash -c ls", "wc a.go", "go test \\\n  ./...", "echo HEAD@{1} ~/x")
	wantCommands(t, p, ask, "no-rule", "ls && touch x", "ls; touch x", "ls $(touch x)", "ls `touch x`", "ls | touch x", "ls\ntouch x", "ls > x", "lsof",
		"ls -l", "./ls", "git status --short", "git", "", "ls (", "ls &> x", "ls >& x", "ls <> x", "cat < x", "ls > link.log", "ls > ../a.log", "ls > ~/a.log",
		"cd sub; ls > a.log", "{ ls; } > x", "> x", "ls {PATH}>/dev/null", "cat <(touch x)", "cat <<E\n$(touch x)\nE", "cat <<< $(touch x)",
		"PATH=. ls", "PATH=.; ls", "LD_PRELOAD=a.so ls", "CGO_ENABLED=1 go build", "export PATH=.; ls", "for PATH in .; do ls; done", "ls() { pwd; }; ls",
		"echo $((x))", "((x))", "let x", "[[ x -eq 1 ]]", "echo ${x@P}", "echo ${!x}", "echo ${x:=1}", "echo $x", "echo *", "echo [ab]", "echo {a,b}", "$'\\x6cs'",
		"printf -v PATH .", "test -v 'a[$(touch x)]'", "coproc ls", "case x in @($(touch x))) ls;; esac", "wc *.go",
		"timeout 5 touch x", "find . -exec touch x ';'", "bash -c 'ls; touch x'", "echo touch x | bash", "echo touch x | xargs env",
		"cat <<'E'#$(touch x)\nE", "ls | time ls",
		"echo \r# ; touch x", "echo # \\\ntouch x", "echo \"\"#; touch x", "echo ''#; touch x", "cat <<E\nE\\\n\ntouch x\nE", "echo \"$\\\n(touch x)\"")
}

func TestSharedAllowDoesNotPassADenyInBetween(t *testing.T) {
	p := newPolicy(t, nil, `
rules:
  - {name: list, effect: allow, commands: ls}
  - {name: keep, effect: deny, commands: rm -r}
  - {name: remove, effect: allow, commands: "rm *"}
  - {name: others, effect: allow, commands: pwd, origins: widget}`)
	wantCommands(t, p, allow, "remove", "ls; rm x")
	wantCommands(t, p, deny, "keep", "ls; rm -r x")
	wantCommands(t, p, ask, "no-rule", "ls; pwd")
}

func TestDenySeesThroughDisguises(t *testing.T) {
	const file = `rules: [{name: no, effect: deny, commands: [rm, git push --force, chmod -Rf, "mkfs.*"]}]`
	p := newPolicy(t, nil, file, policy.Defaults(sandboxed)...)
	wantCommands(t, p, deny, "no", "rm", "rm -rf x", "ls && rm x", "/bin/rm x", `\rm x`, `r"m" x`, "$'rm' x", "RM.exe x", "A=1 rm x", "echo $(rm x)", "f() { rm x; }",
		"env -i A=1 rm x", "sudo -u root -- rm x", "sudo --user=root nice -n 5 rm x", "ls | xargs -0 -n1 rm", "xargs -I {} rm {}", "timeout -s KILL 5 rm x",
		"command rm x", "exec rm x", "time rm x", "nohup rm x &", "sh -c 'rm x'", `bash -euo pipefail -c "sh -c 'rm x'"`, "eval rm x", "trap 'rm x' EXIT",
		`find . -exec ls {} + -exec rm {} \;`, "cat <<E\n$(rm x)\nE", "echo ${x:-$(rm x)}", "x=$(rm x)", "$x; rm x",
		"git -C app push origin --force", "chmod -f -R 0 x", "mkfs.ext4 x")
	wantCommands(t, p, ask, "no", "$x y", "$(echo rm) x", "{rm,x}", "/bin/r? x", `$'\x72m' x`, "git push $flag", `sh -c "$x"`, "echo rm x | sh", "env -S 'rm x'",
		"sudo $x", "xargs -I % % x", "xargs sh -c", "eval $x", "alias l=rm", "echo ${x@P}", "sh -c 'rm x\n('", "source <(echo rm x)", strings.Repeat("env ", 50)+"ls")
	wantCommands(t, p, allow, "default:commands", "echo rm", "rmdir x", "git push", "git add *.go", "ls $HOME", "xargs grep rm", "command -v rm",
		"bash build.sh", "[ -f x ] && echo $((1+2))", "chmod -R 0 x", "for f in *; do wc $f; done")

	closed := newPolicy(t, nil, file, policy.Rule{Name: "rest", Effect: deny})
	wantCommands(t, closed, deny, "rest", "$x y")
}

func TestNetworkIsGrantedOnlyByName(t *testing.T) {
	p := newPolicy(t, nil, `
rules:
  - {name: offline, effect: deny, commands: curl, network: true}
  - {name: fetch, effect: allow, commands: git fetch, network: true}
  - {name: list, effect: allow, commands: [ls, curl]}
  - {name: shell, effect: allow, tools: bash}`)
	online := func(command string) args { return args{"command": command, "network": true} }
	want(t, p, request("", "bash", online("git fetch")), allow, "fetch")
	want(t, p, request("", "bash", online("git fetch; ls")), ask, "no-rule")
	want(t, p, request("", "bash", online("curl")), deny, "offline")
	wantCommands(t, p, allow, "list", "curl", "git fetch; ls")
}

func TestNoCompoundWithADisallowedCommandIsAllowed(t *testing.T) {
	allowing := newPolicy(t, nil, `rules: [{effect: allow, commands: ["ls *", "echo *", "cat *", "env *", "sh *", "eval *", "timeout *"]}]`)
	denying := newPolicy(t, nil, `rules: [{effect: deny, commands: touch}, {effect: allow}]`)
	plain := []string{"ls && %s", "%s\nls", "ls; %s", "ls | %s", "ls || %s", "ls & %s", "( %s\n)", "{ %s\n}", "if %s\nthen ls; fi",
		"while ls; do %s\ndone", "case a in a) %s\n;; esac", "sh -c %s", "env sh -ec %s", "timeout 1 sh -c %s", "eval %s"}
	expanding := []string{"echo $( %s\n)", `echo "$( %s` + "\n)\"", "cat <( %s\n)", "f() { %s\n}", "x=$( %s\n) ls", "ls > $( %s\n)", "echo ${x:-$( %s\n)}", "echo $(( $( %s\n) ))"}
	build := func(shapes []string, command string) string {
		for _, shape := range shapes {
			if strings.HasSuffix(shape, "c %s") || shape == "eval %s" {
				command = "'" + strings.ReplaceAll(command, "'", `'\''`) + "'"
			}
			command = fmt.Sprintf(shape, command)
		}
		return command
	}
	rapid.Check(t, func(t *rapid.T) {
		wantCommands(t, allowing, allow, "", build(rapid.SliceOfN(rapid.SampledFrom(plain), 0, 5).Draw(t, "harmless"), "ls"))
		line := build(rapid.SliceOfN(rapid.SampledFrom(append(expanding, plain...)), 0, 5).Draw(t, "shapes"),
			rapid.SampledFrom([]string{"touch x", "/bin/touch x", `t"ou"ch x`, `\touch`, "env touch x"}).Draw(t, "command"))
		wantCommands(t, allowing, ask, "", line)
		wantCommands(t, denying, deny, "", line)
	})
}

func TestHugeCommandsAreDecided(t *testing.T) {
	p := newPolicy(t, openWorkspace(t, t.TempDir()), "", policy.Defaults(sandboxed)...)
	wantCommands(t, p, ask, "default:unparsed", strings.Repeat("$(", 30000), strings.Repeat("a", 200000))
	wantCommands(t, p, allow, "", strings.Repeat("eval ", 2000), strings.Repeat("a|", 10000)+"a")
}
