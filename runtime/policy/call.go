package policy

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy/internal/script"
)

// call is a request with what rules need to know of it, each worked out at most once.
type call struct {
	runtime.Request
	ctx       context.Context
	workspace *workspace.Workspace // may be nil

	params  string
	values  map[string][]gjson.Result
	parsed  *script.Line
	named   []file
	located bool
}

func (c *call) argument(name string) []gjson.Result {
	values, known := c.values[name]
	if !known {
		if c.values == nil {
			c.values, c.params = map[string][]gjson.Result{}, string(c.Params)
		}
		values = valuesAt(gjson.Parse(c.params), name)
		c.values[name] = values
	}
	return values
}

func (c *call) isBuiltin() bool { return c.Tool.Source == builtinSource }

func (c *call) isCommand() bool { return c.Tool.Name == "bash" || len(c.argument("command")) > 0 }

func (c *call) isEdit() bool { return c.Tool.Hints.WritesFile != "" || c.Tool.Hints.Destructive }

func (c *call) wantsNetwork() bool {
	return slices.ContainsFunc(c.argument("network"), gjson.Result.Bool)
}

func (c *call) leavesSandbox() bool {
	return c.isBuiltin() && slices.ContainsFunc(c.argument("unsandboxed"), gjson.Result.Bool)
}

// mayConvert reports whether the call may start LibreOffice.
func (c *call) mayConvert() bool {
	isOld := func(name string) bool { return slices.Contains([]string{".doc", ".ppt", ".xls"}, path.Ext(name)) }
	return c.Tool.Name == "read_file" && slices.ContainsFunc(c.files(), func(f file) bool { return f.is(isOld) })
}

// line returns what the call's command does, which is nothing if it has none.
func (c *call) line() *script.Line {
	if c.parsed != nil {
		return c.parsed
	}
	switch values := c.argument("command"); {
	case len(values) == 0:
		c.parsed = new(script.Line)
	case len(values) == 1 && values[0].Type == gjson.String && c.Tool.Hints.PowerShell:
		c.parsed = script.ParsePowerShell(values[0].Str)
	case len(values) == 1 && values[0].Type == gjson.String:
		c.parsed = script.Parse(values[0].Str)
	default:
		c.parsed = &script.Line{Steps: []script.Step{{Action: script.Hidden, Source: values[0].Raw}}, Err: errors.New("it is not one text")}
	}
	return c.parsed
}

// files returns the files in the call's path arguments, and whatever in its
// command may be the name of one.
func (c *call) files() []file {
	if c.located {
		return c.named
	}
	c.located = true
	names := []string{"path", "paths"}
	if own := c.Tool.Hints.WritesFile; own != "" && own != "path" {
		names = append(names, own)
	}
	values := c.shownFiles()
	for _, name := range names {
		values = append(values, c.argument(name)...)
	}
	for _, value := range values {
		f := locate(c.workspace, value.String())
		f.written = c.isEdit()
		c.named = append(c.named, f)
	}
	c.addImplied()
	steps := c.line().Steps
	for i := range steps {
		for _, word := range steps[i].Operands() {
			c.mention(word.Text, &steps[i])
		}
	}
	return c.named
}

// addImplied adds the files that a built-in tool reaches other than by a path argument.
func (c *call) addImplied() {
	add := func(written bool, names ...string) {
		for _, name := range names {
			f := locate(c.workspace, name)
			f.written = written
			c.named = append(c.named, f)
		}
	}
	switch {
	case !c.isBuiltin():
	case c.Tool.Name == "apply_patch":
		for _, patch := range c.argument("patch") {
			add(true, workspace.PatchedPaths(patch.String())...)
		}
	case c.Tool.Name == "generate_image":
		for _, image := range c.argument("images") {
			add(false, image.String())
		}
	case c.Tool.Name == "image_search":
		add(true, "image-search")
	}
}

// actsAs returns the file tools whose work a built-in tool does too. Search and
// widgets are not here: they call read_file.
func (c *call) actsAs() []string {
	switch name := c.Tool.Name; {
	case !c.isBuiltin():
	case name == "apply_patch": // a rename can bring a file to where it may be read
		return []string{"write_file", "edit_file", "read_file"}
	case name == "git_diff":
		return []string{"read_file"}
	case name == "generate_image" && len(c.argument("images")) > 0:
		return []string{"write_file", "read_file"}
	case name == "generate_image", name == "generate_speech", name == "image_search":
		return []string{"write_file"}
	}
	return nil
}

// shownFiles returns the paths that a built-in widget is given to read.
func (c *call) shownFiles() (paths []gjson.Result) {
	if !c.isBuiltin() {
		return nil
	}
	for _, operation := range c.argument("patch") {
		if pointer := operation.Get("path").Str; pointer == "/path" || pointer == "/source/path" {
			paths = append(paths, valuesAt(operation, "value")...)
		}
	}
	return slices.Concat(paths, c.argument("props.path"), c.argument("props.source.path"),
		c.argument("patch.value.path"), c.argument("patch.value.source.path"))
}

// nameSeparators split a word into names: --file=x, @x and HEAD:x all name x.
const nameSeparators = "=@:"

// mention adds the files that a word of a step may name.
func (c *call) mention(word string, step *script.Step) {
	for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(nameSeparators, r) }) {
		if name[0] != '-' {
			f := locate(c.workspace, c.fromCwd(name))
			f.written, f.mentioned, f.step = step.MayWrite(), true, step
			c.named = append(c.named, f)
		}
	}
}

// fromCwd returns a path in the command as one that starts in the workspace.
func (c *call) fromCwd(name string) string {
	if cwd := c.argument("cwd"); len(cwd) > 0 && !path.IsAbs(name) && name != "~" && !strings.HasPrefix(name, "~/") {
		return cwd[0].String() + "/" + name // not cleaned: .. after a link is not where it seems
	}
	return name
}
