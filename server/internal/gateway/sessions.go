package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
)

// callsPerSession bounds what a session keeps in memory, which is the id of every
// call and widget that it ever had. A new session then takes its place.
const callsPerSession = 10_000

// Sessions are one caller's sessions of the Gateway profile in this process, by folder.
// The registry of workspaces bounds them. The zero value is ready for concurrent use.
type Sessions struct {
	mu       sync.Mutex
	maxCalls int // zero is callsPerSession
	byFolder map[string]*succession
}

// succession is a folder's session, and the one before it, whose views may still be open.
type succession struct {
	current, previous string
	calls             int
}

// In returns the folder's session for one more call. If there is none, the last is full
// or the operator has deleted it, it makes one whose id starts with the prefix.
func (s *Sessions) In(ctx context.Context, host *agent.Host, dir, prefix string) (*agent.Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := cmp.Or(s.byFolder[dir], new(succession))
	if last.current != "" && last.calls < cmp.Or(s.maxCalls, callsPerSession) {
		if session, err := host.Open(ctx, last.current); !errors.Is(err, arenaerr.NotFound) {
			last.calls++
			return session, err
		}
	}
	session, err := host.Create(ctx, agent.SessionOptions{
		ID: prefix + randomWord(), Hidden: true, Setup: agent.Setup{Workspace: dir, Profile: policy.Gateway},
	})
	if err != nil {
		return nil, err
	}
	if s.byFolder == nil {
		s.byFolder = map[string]*succession{}
	}
	s.byFolder[dir] = &succession{current: session.ID(), previous: last.current, calls: 1}
	return session, nil
}

// previousIn returns the id of the folder's session before the current one, or "".
func (s *Sessions) previousIn(dir string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.byFolder[dir], new(succession)).previous
}

// sessionPrefix starts the ids of MCP clients' sessions.
const sessionPrefix = "mcp-"

func (f *Face) sessionIn(ctx context.Context, dir string) (*agent.Session, error) {
	return f.sessions.In(ctx, f.host, dir, sessionPrefix)
}

func randomWord() string { return strings.ToLower(rand.Text()[:12]) }

// newCallID starts with the session's id, so that an approval's id leads to its
// session from any process.
func newCallID(session *agent.Session) string { return session.ID() + "-" + randomWord() }

// sessionOfCall returns the gateway session that a call's id names, or NotFound.
func (f *Face) sessionOfCall(ctx context.Context, id string) (*agent.Session, error) {
	if cut := strings.LastIndexByte(id, '-'); cut > 0 && strings.HasPrefix(id, sessionPrefix) {
		session, err := f.host.Open(ctx, id[:cut])
		if err == nil && session.Setup().Profile == policy.Gateway || errors.Is(err, arenaerr.Storage) {
			return session, err
		}
	}
	return nil, arenaerr.NotFound.Errorf("no approval has this id")
}
