package promises_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
)

const goContext = "testdata/context.go"

// optionsOf has the struct to which a page's lone fields belong.
var optionsOf = map[string]string{"access.md": "server.Options", "agent.md": "coding.Options"}

// compiled maps each package that the examples may import to the compiler's output for it.
var compiled = sync.OnceValues(func() (map[string]string, error) {
	// The context does not compile alone, as it leaves imports unused.
	list := exec.Command("go", "list", "-e", "-buildvcs=false", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}", goContext)
	list.Stderr = os.Stderr
	output, err := list.Output()
	files := map[string]string{}
	for line := range strings.Lines(string(output)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	return files, err
})

// compiles checks an example's types against today's packages.
func compiles(t *testing.T, e example) {
	files, err := compiled()
	must(t, err)
	before, after := read(t, goContext), ""
	switch {
	case strings.HasPrefix(e.text, "import "):
		before = "package manual"
	case regexp.MustCompile(`^\w+: `).MatchString(e.text):
		before, after = before+"var _ = "+optionsOf[e.page]+"{", "}"
		e.text = strings.TrimRight(e.text, ",\n") + ","
	case !strings.HasPrefix(e.text, "func "):
		before, after = before+"func _() error {", "return nil }"
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", fmt.Sprintf("%s\n//line %s:%d\n%s%s", before, e.page, e.line, e.text, after), 0)
	must(t, err)
	config := types.Config{
		Importer: importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) }),
		Error: func(err error) {
			// An example may stop before it has used all that it made.
			if !regexp.MustCompile(`(declared|imported( as \w+)?) and not used`).MatchString(err.Error()) {
				t.Error(err)
			}
		},
	}
	_, _ = config.Check("manual", positions, []*ast.File{file}, nil) // Error has had them all
}
