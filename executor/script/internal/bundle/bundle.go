// Package bundle turns what people and models write into JavaScript that goja
// runs. It belongs in a worker: a parser can be made to exhaust its process.
package bundle

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script/internal/wire"
)

const (
	// Register is the global function that a program ends by calling, with its
	// function and its descriptor.
	Register = "__arenaRegister"
	// BodyFile is what errors call the code given to [Body].
	BodyFile = "code"

	namespace = "script"
	target    = api.ES2020

	// ownMap goes last in every input. Only the last such comment counts, so one
	// in the input makes esbuild neither read a file nor move a line.
	ownMap = "\n//# sourceMappingURL=data:application/json,{\"version\":3,\"sources\":[],\"mappings\":\"\"}\n"
)

// syntax is what goja lacks of the target.
func syntax() map[string]bool {
	return map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false, "import-meta": false}
}

// Body compiles the body of an async function. Its lines keep their numbers.
func Body(code string) (*wire.Program, *arenaerr.Error) {
	result := api.Transform(Register+"(async function () {"+code+"\n}, null)"+ownMap, api.TransformOptions{
		Sourcefile: BodyFile, Target: target, Supported: syntax(),
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
	})
	if len(result.Errors) > 0 {
		first := result.Errors[0]
		if lines := strings.Count(code, "\n") + 1; first.Location != nil && first.Location.Line > lines {
			first.Location.Line, first.Text = lines, "the code ends early, or its brackets do not match"
		}
		return nil, failure(BodyFile, first)
	}
	return &wire.Program{File: BodyFile, Code: string(result.Code), SourceMap: string(result.Map)}, nil
}

// Module bundles one file of dir with all that it imports from there.
func Module(dir, file string) (*wire.Program, *arenaerr.Error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, wire.ErrorAt(arenaerr.Configuration, file, 0, err.Error())
	}
	defer root.Close()
	files := &folder{root: root, entry: file, texts: map[string]string{}}
	result := api.Build(api.BuildOptions{
		Stdin:  &api.StdinOptions{Contents: fmt.Sprintf(`import * as tool from "entry"; %s(tool.default, tool.descriptor)`, Register)},
		Bundle: true, Format: api.FormatIIFE, Target: target, Supported: syntax(), Outfile: "bundle.js",
		Banner:    map[string]string{"js": `"use strict";`},
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		Plugins: []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: ".*"}, files.resolve)
			build.OnLoad(api.OnLoadOptions{Filter: ".*"}, files.load)
		}}},
	})
	if len(result.Errors) > 0 {
		return nil, failure(file, result.Errors[0])
	}
	program := &wire.Program{File: file, Sources: files.listing()}
	for _, output := range result.OutputFiles {
		if strings.HasSuffix(output.Path, ".map") {
			program.SourceMap = string(output.Contents)
		} else {
			program.Code = string(output.Contents)
		}
	}
	return program, nil
}

// FileOf returns the user's name for a source that esbuild names, if it is theirs.
func FileOf(source string) (string, bool) {
	if source == BodyFile {
		return source, true
	}
	return strings.CutPrefix(source, namespace+":")
}

func failure(file string, message api.Message) *arenaerr.Error {
	line := 0
	if at := message.Location; at != nil {
		if name, ok := FileOf(at.File); ok {
			file, line = name, at.Line
		}
	}
	text := message.Text
	switch {
	case strings.HasPrefix(text, "Top-level await"):
		text = "await works only inside a function: move it into the tool's"
	case message.PluginName == "":
		text = "SyntaxError: " + text
	}
	return wire.ErrorAt(arenaerr.Validation, file, line, text)
}

// listing joins the files by name. Each heading has the length of its text, so
// that no text can pass for several files.
func (f *folder) listing() string {
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f.texts)) {
		fmt.Fprintf(&all, "==> %q (%d bytes) <==\n%s\n", name, len(f.texts[name]), f.texts[name])
	}
	return all.String()
}
