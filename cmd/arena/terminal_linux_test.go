package main_test

import (
	"fmt"
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/arena/arena/testing/arenabin"
)

// onTerminal runs a command while a person types. What they saw is the result's Stderr.
func onTerminal(t *testing.T, arena *arenabin.Installation, typed string, args ...string) arenabin.Result {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	person, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	defer person.Close()
	check(unix.IoctlSetPointerInt(int(person.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(person.Fd()), unix.TIOCGPTN)
	check(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	process := arena.StartOn(terminal, args...)
	check(terminal.Close())
	_, err = person.WriteString(typed)
	check(err)
	seen, _ := io.ReadAll(person) // a closed terminal reads as an error
	result := process.Wait()
	result.Stderr = string(seen)
	return result
}

func TestACallAsksOnTheTerminal(t *testing.T) {
	arena := arenabin.New(t)
	call := []string{"tools", "call", "write_file", `{"path": "a", "content": "b"}`}
	refused := onTerminal(t, arena, "\n", call...)
	contains(t, refused.Stderr, "default:confirm-edits", `"content": "b"`, "[y/N]", "refused on the terminal")
	if _, err := os.Stat(arena.Workspace + "/a"); err == nil || refused.Code != 1 {
		t.Errorf("with no yes: %+v", refused)
	}
	succeeded(t, onTerminal(t, arena, "y\n", call...))
	contains(t, read(t, arena.Workspace, "a"), "b")
	contains(t, arena.Run("audit", "--json", "--outcome", "success").Stdout, "default:confirm-edits", "allowed on the terminal by cli:")
}

func TestAToolsQuestionIsPutOnTheTerminal(t *testing.T) {
	arena := arenabin.New(t)
	write(t, arena.Home, "tools/pick.js", scriptThat(`const options = [{id: "a", label: "Ash"}, {id: "b", label: "Birch"}];
		return (await arena.ask([{id: "tree", question: "Which tree?", options, allowCustomResponse: false}])).answers[0].optionId`))
	got := succeeded(t, onTerminal(t, arena, "oak\n2\n", "tools", "call", "pick"))
	contains(t, got.Stderr, "Which tree?", "2) Birch", "A number from 1 to 2")
	if got.Stdout != "b\n" {
		t.Errorf("got %+v", got)
	}
	if got := onTerminal(t, arena, "\n", "tools", "call", "pick"); got.Code != 1 {
		t.Errorf("with no answer: %+v", got)
	}
}

func TestTrustAsksForEachFile(t *testing.T) {
	arena := arenabin.New(t)
	write(t, arena.Workspace, ".arena/tools/one.js", scriptThat("return 1"))
	write(t, arena.Workspace, ".arena/tools/two.js", scriptThat("return 2"))
	contains(t, succeeded(t, onTerminal(t, arena, "n\nyes\n", "trust")).Stderr, "return 1", "one.js? [y/N]", "return 2")
	listed := arena.Run("tools", "list")
	contains(t, listed.Stdout, "script:two")
	lacks(t, listed.Stdout, "script:one")
}
