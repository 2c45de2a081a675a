package script

import (
	"math"
	"slices"
	"strings"
)

// wrapper describes a program that runs the command in its last arguments. An
// option that is not listed hides that command, since it may take a value.
type wrapper struct {
	flags    string // one-letter options without a value
	valued   string // one-letter options with a value
	long     string // long options; those with a value end in =
	operands int    // arguments between the options and the command
}

func wrapperOf(program string) (w wrapper, ok bool) {
	switch program {
	case "env":
		return wrapper{flags: "i0v", valued: "uC", long: "ignore-environment null unset= chdir="}, true
	case "sudo", "doas":
		return wrapper{flags: "AbEHknPS", valued: "CDgpTu", long: "preserve-env non-interactive set-home user= group= chdir="}, true
	case "xargs":
		return wrapper{flags: "0oprtx", valued: "adEILnPs", long: "null no-run-if-empty verbose arg-file= delimiter= max-args= max-procs="}, true
	case "timeout":
		return wrapper{flags: "v", valued: "ks", long: "foreground preserve-status verbose kill-after= signal=", operands: 1}, true
	case "nice":
		return wrapper{flags: "0123456789", valued: "n", long: "adjustment="}, true
	case "ionice":
		return wrapper{flags: "t", valued: "cn"}, true
	case "stdbuf":
		return wrapper{valued: "ioe", long: "input= output= error="}, true
	case "setsid":
		return wrapper{flags: "cfw", long: "ctty fork wait"}, true
	case "time":
		return wrapper{flags: "apqv", valued: "fo", long: "portability verbose format= output="}, true
	case "exec":
		return wrapper{flags: "cl", valued: "a"}, true
	case "command":
		return wrapper{flags: "p"}, true
	case "flock", "chroot", "taskset":
		return wrapper{flags: "nsx", valued: "w", operands: 1}, true
	case "builtin", "nohup", "busybox":
		return wrapper{}, true
	}
	return wrapper{}, false
}

// skip returns what follows the wrapper's own arguments, if that can be told.
func (w wrapper) skip(args []Word) (rest []Word, ok bool) {
	i := 0
	for i < len(args) && strings.HasPrefix(args[i].Text, "-") {
		option := args[i].Text
		if i++; option == "--" {
			break
		}
		values, known := w.valuesOf(option)
		if !known {
			return nil, false
		}
		i += values
	}
	i = min(i+w.operands, len(args))
	return args[i:], allLiteral(args[:i]) && (i == len(args) || !strings.HasPrefix(args[i].Text, "-"))
}

// valuesOf returns how many further words an option takes.
func (w wrapper) valuesOf(option string) (count int, known bool) {
	if name, isLong := strings.CutPrefix(option, "--"); isLong {
		name, _, joined := strings.Cut(name, "=")
		long := strings.Fields(w.long)
		if slices.Contains(long, name+"=") {
			if joined {
				return 0, true
			}
			return 1, true
		}
		return 0, slices.Contains(long, name) || name == "help" || name == "version"
	}
	rest := strings.TrimLeft(option[1:], w.flags)
	if len(rest) == 1 {
		count = 1
	}
	return count, rest == "" || strings.Contains(w.valued, rest[:1])
}

func allLiteral(words []Word) bool {
	return !slices.ContainsFunc(words, func(w Word) bool { return w.Kind != Literal })
}

func hasOption(args []Word, prefix string) bool {
	return slices.ContainsFunc(args, func(w Word) bool { return strings.HasPrefix(w.Text, prefix) })
}

// unwrap adds what a program does with its arguments, beyond reading them.
func (r reader) unwrap(program string, args []Word) {
	switch program {
	case "sh", "bash", "dash", "ash", "ksh", "zsh":
		r.shell(args)
	case "eval", "trap":
		if len(args) > 0 && args[0].Text == "--" {
			args = args[1:]
		}
		if program == "trap" { // the rest are signals
			args = args[:min(1, len(args))]
		}
		r.nested(args)
	case "find":
		r.find(args)
	case "cd", "pushd", "popd":
		r.line.Moves = true
	case "source", ".":
		r.line.Moves = true
		r.scriptFile(args)
	case "alias", "hash", "enable", "su", "watch", "parallel", "compgen", "fc":
		r.add(Hidden)
	case "read", "mapfile", "readarray", "getopts", "unset", "let", "set", "shopt", "export", "declare", "typeset", "local", "readonly":
		r.add(Other) // they set variables, and run the subscripts in their names
	case "printf", "test", "[":
		if hasOption(args, "-v") {
			r.add(Other)
		}
	case "wait":
		if hasOption(args, "-") {
			r.add(Other)
		}
	default:
		if w, ok := wrapperOf(program); ok {
			r.wrapped(program, w, args)
		}
	}
}

func (r reader) wrapped(program string, w wrapper, args []Word) {
	if program == "command" && len(args) > 0 && strings.EqualFold(args[0].Text, "-v") {
		return // it only looks the name up
	}
	rest, ok := w.skip(args)
	if !ok {
		r.add(Hidden)
		return
	}
	own := args[:len(args)-len(rest)]
	if program != "timeout" && len(own) > 0 || program == "chroot" { // an option may name a folder to run in
		r.line.Moves = true
	}
	for len(rest) > 0 && rest[0].Kind != Unknown && strings.Contains(rest[0].Text, "=") {
		setting := r
		setting.index = rest[0].index
		setting.add(Other)
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return
	}
	if program == "xargs" {
		rest = append(filledIn(rest, placeholder(own)), Word{Text: "*", Kind: Unknown, index: math.MaxInt})
	}
	r.command(nil, rest)
}

// placeholder returns the text that xargs replaces with its input, if any.
func placeholder(options []Word) (text string) {
	for i, option := range options {
		if flags, value, found := strings.Cut(option.Text, "I"); found && strings.HasPrefix(flags, "-") {
			if text = value; text == "" && i+1 < len(options) {
				text = options[i+1].Text
			}
		}
	}
	return text
}

// filledIn returns a copy of words in which those with the placeholder are unknown.
func filledIn(words []Word, placeholder string) []Word {
	words = slices.Clone(words)
	for i, w := range words {
		if placeholder != "" && strings.Contains(w.Text, placeholder) {
			words[i].Kind = Unknown
		}
	}
	return words
}

func (r reader) find(args []Word) {
	for i := 0; i < len(args); i++ {
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i].Text) {
			continue
		}
		r.line.Moves = true
		start := i + 1
		for i < len(args) && args[i].Text != ";" && (args[i].Text != "+" || args[i-1].Text != "{}") {
			i++
		}
		if start < i {
			r.command(nil, filledIn(args[start:i], "{}"))
		}
	}
}

func (r reader) shell(args []Word) {
	rest, ok := wrapper{flags: "celnuvx", valued: "o", long: "login noprofile norc posix"}.skip(args)
	options := args[:len(args)-len(rest)]
	switch {
	case !ok || len(rest) > 0 && strings.HasPrefix(rest[0].Text, "+"):
		r.add(Hidden)
	case slices.ContainsFunc(options, func(w Word) bool { return hasFlag(w, 'c') }):
		r.nested(rest[:min(1, len(rest))])
	case !hasOption(options, "--version"):
		r.scriptFile(rest)
	}
}

// scriptFile notes a script that comes from the line's own input. One in a file
// is a program like any other.
func (r reader) scriptFile(args []Word) {
	if len(args) == 0 || args[0].Kind != Literal || strings.HasPrefix(args[0].Text, "/dev/") || strings.HasPrefix(args[0].Text, "/proc/") {
		r.outer = nil // no pattern for the shell spells that script out
		r.add(Hidden)
	}
}

// nested adds the script that words make up.
func (r reader) nested(words []Word) {
	if len(words) == 0 {
		return
	}
	if !allLiteral(words) {
		r.add(Hidden)
		return
	}
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	r.index, r.fixed = words[len(words)-1].index, true
	_ = r.script(strings.Join(texts, " ")) // a script that does not parse is a Hidden step
}

// hasFlag reports whether w is a run of one-letter options that includes letter.
func hasFlag(w Word, letter rune) bool {
	return len(w.Text) > 1 && w.Text[0] == '-' && w.Text[1] != '-' && strings.ContainsRune(w.Text, letter)
}
