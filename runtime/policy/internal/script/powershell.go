package script

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// plainLine matches lists and pipelines of words that both shells split alike. It
// leaves out an option such as -a.b, which PowerShell parts, and empty quotes,
// which version 5.1 drops.
var plainLine = sync.OnceValue(func() *regexp.Regexp {
	const (
		name    = `[\pL\d_./][\pL\d_./+-]*`
		bare    = `(?:--|[\pL\d_./])[\pL\d_./+:=~-]*|-[\pL\d_=/-]*`
		quoted  = `[\pL\d_./+:=~, -]+`
		command = name + `(?: +(?:` + bare + `|'` + quoted + `'|"` + quoted + `"|2>&1))*`
	)
	return regexp.MustCompile(`^[ \n]*(?:` + command + `(?: *(?:&&|\|\|?|;|\n)[ \n]*` + command + `)*[ \n]*)?$`)
})

// launchers run, or rename, what their arguments say.
var launchers = strings.Fields(`iex invoke-expression icm invoke-command ii invoke-item start saps start-process
	sajb start-job start-threadjob sal set-alias nal new-alias cmd pwsh powershell wsl`)

// ParsePowerShell reads text that PowerShell may run. Unless it is so plain that
// bash would read it alike, it gets a Hidden step, which no pattern allows.
func ParsePowerShell(text string) *Line {
	line := Parse(text)
	if line.Err == nil && plainLine().MatchString(text) && !hasKeyword(text) && !slices.ContainsFunc(line.Steps, launches) {
		return line
	}
	line.Steps = append(line.Steps, Step{Action: Hidden, Source: text})
	if strings.Contains(text, `\`) { // it parts folders there, and escapes nothing
		line.Steps = append(line.Steps, Parse(strings.ReplaceAll(text, `\`, "/")).Steps...)
	}
	return line
}

func launches(s Step) bool {
	return s.Action == Run && slices.Contains(launchers, s.Words[0].program())
}

// hasKeyword reports whether a command of a plain line starts with a word of bash's own syntax.
func hasKeyword(text string) bool {
	for command := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
		if first, _, _ := strings.Cut(strings.TrimSpace(command), " "); syntax.IsKeyword(first) {
			return true
		}
	}
	return false
}
