package worker

import (
	"regexp"
	"strconv"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/go-sourcemap/sourcemap"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script/internal/bundle"
	"github.com/arena/arena/executor/script/internal/wire"
)

const (
	// generated is the file name of a program in goja's stack traces.
	generated = "<program>"
	// maxCachedBytes counts source text, which takes several times that once compiled.
	maxCachedBytes = 2 << 20
)

type program struct {
	*wire.Program
	compiled *goja.Program
}

// cache holds compiled programs. When it is full it starts again.
type cache struct {
	programs map[cacheKey]*program
	bytes    int
}

type cacheKey struct {
	body bool
	text string
}

func (c *cache) add(key cacheKey, p *program) {
	size := len(key.text) + len(p.Code) + len(p.SourceMap)
	if c.programs == nil || c.bytes+size > maxCachedBytes {
		*c = cache{programs: map[cacheKey]*program{}}
	}
	c.programs[key] = p
	c.bytes += size
}

// program returns what a job is to run.
func (w *worker) program(job wire.Message) (*program, *arenaerr.Error) {
	key := cacheKey{job.Op == wire.Evaluate, job.Text}
	if p, ok := w.programs.programs[key]; ok {
		return p, nil
	}
	p := new(program)
	if key.body {
		var err *arenaerr.Error
		if p.Program, err = bundle.Body(job.Text); err != nil {
			return nil, err
		}
	} else {
		w.send(wire.Message{Op: wire.Fetch})
		if p.Program = (<-w.inbox).Program; p.Program == nil {
			return nil, arenaerr.Timeout.Errorf("the script was interrupted before it began")
		}
	}
	tree, err := parser.ParseFile(nil, generated, p.Code, 0, parser.WithDisableSourceMaps)
	if err == nil {
		p.compiled, err = goja.CompileAST(tree, false)
	}
	if err != nil {
		return nil, p.errorAt(arenaerr.Validation, err.Error(), position().ReplaceAllString(err.Error(), ""))
	}
	w.programs.add(key, p)
	return p, nil
}

// position matches a place in a program, as a stack trace or the parser puts it.
func position() *regexp.Regexp {
	return regexp.MustCompile(`(?: at )?` + generated + `:(?: Line )?(\d+):(\d+)`)
}

// errorAt returns an error at the first place in trace that the user wrote.
func (p *program) errorAt(code arenaerr.Code, trace, message string) *arenaerr.Error {
	if origins, err := sourcemap.Parse("", []byte(p.SourceMap)); err == nil {
		for _, match := range position().FindAllStringSubmatch(trace, -1) {
			line, _ := strconv.Atoi(match[1])
			column, _ := strconv.Atoi(match[2])
			source, _, line, _, _ := origins.Source(line, column-1)
			if file, ok := bundle.FileOf(source); ok {
				return wire.ErrorAt(code, file, line, message)
			}
		}
	}
	return wire.ErrorAt(code, p.File, 0, message)
}
