package chat

import (
	"context"
	"math/big"
	"testing"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
)

// A stream starts at its cursor if the log has that place, and else at the log's end,
// however far the log has grown past the entry that was known. It stays clear of HTTP
// and of turns, whose goroutines make every input seem new to the fuzzer.
func FuzzChatCursor(f *testing.F) {
	session, last := finishedSession(f)
	end := eventID(last, idsPerEntry-1)
	for i, cursor := range []string{"", "0", "2999", "+3", "-1", " 4 ", "1e3", "0x10", "९", "9223372036854775807", "-99999999999999999999"} {
		f.Add(cursor, uint8(i))
	}
	f.Fuzz(func(t *testing.T, cursor string, seen uint8) {
		want := end
		if cursor == "" {
			want = 0
		} else if number, ok := new(big.Int).SetString(cursor, 10); ok && number.IsInt64() {
			want = min(max(number.Int64(), 0), end)
		}
		known := int64(seen) % (last + 1)
		if got, err := resumePoint(t.Context(), session, cursor, known); got != want || err != nil {
			t.Fatalf("knowing %d of %d entries, it starts after %d, want %d: %v", known, last, got, want, err)
		}
	})
}

// finishedSession returns a session after one turn, and the number of its last entry.
func finishedSession(f *testing.F) (*agent.Session, int64) {
	must := func(err error) {
		if err != nil {
			f.Fatal(err)
		}
	}
	host, err := agent.NewHost(f.Context(), agent.Options{
		Model: arenatest.NewModelServer(f, arenatest.Say("Hi.")).Model(), Store: store.NewMemory(),
		Runtime: runtime.Options{ToolExecutor: new(executor.Mux)},
	})
	must(err)
	f.Cleanup(func() { must(host.Close(context.Background())) })
	session, err := host.Create(f.Context(), agent.SessionOptions{Setup: agent.Setup{Workspace: f.TempDir()}})
	must(err)
	_, err = session.Run(f.Context(), agent.Prompt{Text: "Hello"})
	must(err)
	now, err := session.Snapshot(f.Context())
	must(err)
	return session, now.Seq
}
