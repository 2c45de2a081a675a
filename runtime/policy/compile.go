package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy/internal/script"
)

const (
	builtinSource = "builtin"
	hostSource    = "host"
)

// condition is one test of a call.
type condition struct {
	holds func(*call) bool
	miss  string // what to say of a call that fails it
}

// compiled is a rule made ready to match.
type compiled struct {
	Rule
	conditions []condition
	paths      []pathGlob
	commands   []*script.Pattern
	redirects  []pathGlob
	guards     []guard // of the rules after it

	mistake *mistake // the first one found
}

func (r *compiled) allows() bool { return r.Effect == runtime.Allow }

func (r *compiled) require(holds func(*call) bool, format string, args ...any) {
	r.conditions = append(r.conditions, condition{holds, fmt.Sprintf(format, args...)})
}

func (r *compiled) refuse(key, item, cause string) {
	if r.mistake == nil {
		r.mistake = &mistake{key, item, cause}
	}
}

func compile(rule Rule) (*compiled, *mistake) {
	r := &compiled{Rule: rule}
	if !slices.Contains([]runtime.Effect{runtime.Allow, runtime.Ask, runtime.Deny}, r.Effect) {
		r.refuse("effect", "", fmt.Sprintf("must be allow, ask or deny, not %q", r.Effect))
	}
	if strings.HasPrefix(r.Name, rememberedPrefix) || r.Name == noRule {
		r.refuse("name", "", "the policy uses this name itself; choose another")
	}
	r.compileCaller()
	r.compileArguments()
	r.conditions = append(r.conditions, r.builtin...)
	return r, r.mistake
}

// compileCaller adds the conditions on who calls which tool.
func (r *compiled) compileCaller() {
	r.compileTools()
	oneOf(r, "sources", r.Sources, sourceGlob, func(c *call) string { return c.Tool.Source })
	oneOf(r, "origins", r.Origins, originName, func(c *call) string { return string(c.Origin.Kind) })
	oneOf(r, "profiles", r.Profiles, exactly, func(c *call) string { return c.Scope.Profile })
	oneOf(r, "users", r.Users, exactly, func(c *call) string { return c.Scope.User })
	if r.ReadOnly != nil {
		want := *r.ReadOnly
		r.require(func(c *call) bool { return c.Tool.Hints.ReadOnly == want }, "the tool's read-only hint is %t", !want)
	}
	// Another tool's "command" or "path" may mean anything.
	if r.allows() && r.Tools == nil && r.Sources == nil && (r.Commands != nil || r.Paths != nil) {
		r.require((*call).isBuiltin, "the tool is not built in, and the rule names no tools or sources")
	}
}

// compileTools lets a rule that holds back a file tool also catch the tools that do its work.
func (r *compiled) compileTools() {
	tests := compileEach(r, "tools", r.Tools, nameGlob)
	if tests == nil {
		return
	}
	named := func(tool string) bool {
		return slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(tool) })
	}
	r.require(func(c *call) bool {
		return named(c.Tool.Name) || !r.allows() && slices.ContainsFunc(c.actsAs(), named)
	}, "the tool is not among %q", r.Tools)
}

// compileArguments adds the conditions on what the call asks for.
func (r *compiled) compileArguments() {
	if r.Args != nil && len(r.Args) == 0 {
		r.refuse("args", "", emptyList)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Args)) {
		holds, err := argumentTest(name, r.Args[name], r.allows())
		if err != nil {
			r.refuse("args", name, name+": "+err.Error())
		}
		r.require(holds, "the argument %s is not %v", name, r.Args[name])
	}
	r.paths = compileEach(r, "paths", r.Paths, func(glob string) (pathGlob, error) { return compilePath(glob, !r.allows()) })
	r.redirects = compileEach(r, "redirects", r.Redirects, func(glob string) (pathGlob, error) { return compilePath(glob, false) })
	r.commands = compileEach(r, "commands", r.Commands, commandPattern)

	_, namesNetwork := r.Args["network"]
	switch wide := r.Commands != nil; {
	case r.Redirects != nil && (!r.allows() || r.Commands == nil):
		r.refuse("redirects", "", "only a rule that allows commands can have it; use paths to ask or deny")
	case r.allows() && r.Commands != nil && r.Paths != nil:
		r.refuse("paths", "", "a rule that allows commands cannot have it; use redirects, or a second rule for the file tools")
	case r.allows() && !r.Network && !namesNetwork:
		r.require(func(c *call) bool { return !wide && !c.isBuiltin() || !c.wantsNetwork() },
			"the call wants the network, and the rule does not say network: true")
	case !r.allows() && r.Network:
		r.require((*call).wantsNetwork, "the call does not want the network")
	}
}

const emptyList = "it is empty; give a value, or leave the key out to match every call"

func compileEach[S ~string, T any](r *compiled, key string, items []S, compile func(string) (T, error)) []T {
	if items != nil && len(items) == 0 {
		r.refuse(key, "", emptyList)
	}
	var all []T
	for _, item := range items {
		text := string(item)
		one, err := compile(text)
		switch {
		case text == "":
			r.refuse(key, text, "an item is empty")
		case text != strings.TrimSpace(text) || strings.ContainsFunc(text, misleads):
			r.refuse(key, text, fmt.Sprintf("%+q has a curly quote, an invisible character or an outer space; retype it", text))
		case err != nil:
			r.refuse(key, text, err.Error())
		}
		all = append(all, one)
	}
	return all
}

// misleads reports whether r comes with pasted text and would keep a rule from ever matching.
func misleads(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune("“”„‘’", r) }

// oneOf requires that a property of the call matches an item, if there are any.
func oneOf[S ~string](r *compiled, key string, items []S, compile func(string) (func(string) bool, error), property func(*call) string) {
	tests := compileEach(r, key, items, compile)
	if tests == nil {
		return
	}
	r.require(func(c *call) bool {
		value := property(c)
		return slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(value) })
	}, "the %s is not among %q", strings.TrimSuffix(key, "s"), items)
}

func exactly(want string) (func(string) bool, error) {
	return func(text string) bool { return text == want }, nil
}

func nameGlob(glob string) (func(string) bool, error) {
	if strings.ContainsAny(glob, ",;|{}") {
		return nil, fmt.Errorf("%q is not one name; write several as a list, in [ ]", glob)
	}
	return script.CompileGlob(glob)
}

func sourceGlob(glob string) (func(string) bool, error) {
	if glob == hostSource {
		return exactly("")
	}
	return nameGlob(glob)
}

func originName(name string) (func(string) bool, error) {
	switch executor.OriginKind(name) {
	case executor.FromHost, executor.FromModel, executor.FromWidget, executor.FromScript, executor.FromGateway:
		return exactly(name)
	}
	return nil, fmt.Errorf("%q is no origin; use model, widget, script, gateway or host", name)
}

func commandPattern(text string) (*script.Pattern, error) {
	if strings.HasSuffix(text, ":*") && !strings.Contains(text, " ") {
		return nil, errors.New(`to match any arguments, end the pattern in " *", not ":*"`)
	}
	pattern, err := script.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("the pattern %q: %w", text, err)
	}
	return pattern, nil
}
