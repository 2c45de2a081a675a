//go:build linux && (amd64 || arm64)

package sandbox_test

import (
	"archive/zip"
	"strings"
	"testing"
)

func TestEverydayCommandsWork(t *testing.T) {
	need(t, "git", "python3")
	onEachKernel(t, func(_ *testing.T, m *machine) {
		m.prints(`echo lost >/dev/null; echo a >/dev/stdout; echo b >/dev/stderr; cat <(echo c); head -c2 /dev/urandom | wc -c; cat <<<d; test -f $(mktemp)`,
			"a\nb\nc\n2\nd\n")
		m.prints(`git init -q -b main; echo x >f; git add f; git -c user.name=test -c user.email=test@example.com commit -qm first; git log --format=%s`, "first\n")
		m.prints(`python3 -c 'import asyncio, sqlite3, ssl, tempfile; tempfile.TemporaryFile(); asyncio.run(asyncio.sleep(0)); print("ok")'`, "ok\n")
	})
}

func TestPythonMultiprocessingWorks(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	if !m.features.Mounts {
		t.Skip("this system permits no mount namespace")
	}
	m.prints(`python3 -c 'import multiprocessing as m
with m.get_context("fork").Pool(2) as p: print(p.map(abs, [-1, -2]))'; echo x >/dev/shm/left`, "[1, 2]\n")
	m.prints(`ls -A /dev/shm`, "")
}

func TestNpmTestWorks(t *testing.T) {
	need(t, "npm")
	m := newMachine(t)
	m.prints(`echo '{"scripts": {"test": "node --test >/dev/null && echo passed"}}' >package.json
		echo 'require("node:test")("runs", () => require("child_process").execSync("true"))' >a.test.js
		npm test --silent; LC_ALL=C ls -A`, "passed\na.test.js\npackage.json\n")
}

func TestGoBuildWorksWithTheUsersModules(t *testing.T) {
	need(t, "go")
	m := newMachine(t)
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	file, err := writer.Create("example.com/word@v1.0.0/word.go")
	check(t, err)
	_, err = file.Write([]byte("package word\nconst Word = `built`\n"))
	check(t, err)
	check(t, writer.Close())
	const version = "home/go/pkg/mod/cache/download/example.com/word/@v/v1.0.0"
	m.put(version+".zip", archive.String())
	m.put(version+".mod", "module example.com/word\n")
	m.put(version+".info", `{"Version": "v1.0.0"}`)

	m.prints(`printf 'module app\ngo 1.21\nrequire example.com/word v1.0.0\n' >go.mod
		echo 'package main; import "example.com/word"; func main() { println(word.Word) }' >main.go
		GOSUMDB=off go build -mod=mod 2>$TMPDIR/log || cat $TMPDIR/log; ./app; ls -A`, "built\napp\ngo.mod\ngo.sum\nmain.go\n")
	check(t, m.Forget(m.grant.Workspace))
}
