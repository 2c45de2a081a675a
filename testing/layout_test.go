package arenatest_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/testing/arenabin"
)

const modulePath = "github.com/arena/arena/"

// folders is the top level. Each may import only those before it.
var folders = []string{"errors", "events", "registry", "widget", "executor", "runtime", "server", "cmd", "testing"}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	arenabin.Require(t, "go")
	arenabin.DependOnSources(t)
	list := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	list.Dir, list.Stderr = "..", t.Output()
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list gave %q, %v", out, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func folderRank(importPath string) int {
	folder, _, _ := strings.Cut(strings.TrimPrefix(importPath, modulePath), "/")
	return slices.Index(folders, folder)
}

func TestFoldersImportOnlyThoseAboveThem(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		importer, imports, _ := strings.Cut(line, " ")
		if folderRank(importer) < 0 {
			t.Errorf("%s is in none of the folders %v", importer, folders)
		}
		for imported := range strings.FieldsSeq(imports) {
			if strings.HasPrefix(imported, modulePath) && folderRank(imported) > folderRank(importer) {
				t.Errorf("%s must not import %s", importer, imported)
			}
		}
	}
}

func TestCoreLinksNothingHeavy(t *testing.T) {
	var core []string
	for _, folder := range folders[:slices.Index(folders, "runtime")+1] {
		core = append(core, modulePath+folder)
	}
	// Every SQL driver imports database/sql, to register itself.
	heavy := []string{"sqlite", "jackc/pgx", "goja", "esbuild", "modelcontextprotocol"}
	for _, linked := range goList(t, append([]string{"-deps"}, core...)...) {
		if linked == "database/sql" || slices.ContainsFunc(heavy, func(word string) bool { return strings.Contains(linked, word) }) {
			t.Errorf("the core links %s", linked)
		}
	}
}
