package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server/internal/settings"
)

// callsPerSession bounds what a session keeps in memory, which is the id of every
// call and widget that it ever had. A new session then takes its place.
const callsPerSession = 10_000

// sessions are this process's, by folder. The registry of workspaces bounds them.
type sessions struct {
	mu       sync.Mutex
	maxCalls int // zero is callsPerSession
	byFolder map[string]*succession
}

// succession is a folder's session, and the one before it, whose views may still be open.
type succession struct {
	current, previous string
	calls             int
}

func randomWord() string { return strings.ToLower(rand.Text()[:12]) }

// newCallID starts with the session's id, so that an approval's id leads to its
// session from any process.
func newCallID(session *agent.Session) string { return session.ID() + "-" + randomWord() }

// sessionOfCall returns the gateway session that a call's id names, or NotFound.
func (f *Face) sessionOfCall(ctx context.Context, id string) (*agent.Session, error) {
	if cut := strings.LastIndexByte(id, '-'); cut > 0 && strings.HasPrefix(id, "mcp-") {
		session, err := f.host.Open(ctx, id[:cut])
		if err == nil && session.Setup().Profile == policy.Gateway || errors.Is(err, arenaerr.Storage) {
			return session, err
		}
	}
	return nil, arenaerr.NotFound.Errorf("no approval has this id")
}

// folderOf returns the workspace that a request names, or else the primary one.
func (f *Face) folderOf(ctx context.Context, request sdk.Request) (string, error) {
	chosen := ""
	if extra := request.GetExtra(); extra != nil {
		chosen = extra.Header.Get(workspaceHeader)
	}
	if chosen == "" {
		primary, err := f.folders.Primary(ctx)
		if err != nil {
			return "", err
		}
		return primary.Dir, primary.CheckTrust()
	}
	found, err := f.folders.Find(ctx, chosen)
	if err != nil {
		return "", err
	}
	return found.Dir, found.CheckTrust()
}

// sessionIn returns the folder's session for one more call. It makes one if there
// is none, the last is full or the operator has deleted it.
func (f *Face) sessionIn(ctx context.Context, dir string) (*agent.Session, error) {
	f.sessions.mu.Lock()
	defer f.sessions.mu.Unlock()
	last := cmp.Or(f.sessions.byFolder[dir], new(succession))
	if last.current != "" && last.calls < cmp.Or(f.sessions.maxCalls, callsPerSession) {
		if session, err := f.host.Open(ctx, last.current); !errors.Is(err, arenaerr.NotFound) {
			last.calls++
			return session, err
		}
	}
	session, err := f.host.Create(ctx, agent.SessionOptions{
		ID: "mcp-" + randomWord(), Hidden: true, Setup: agent.Setup{Workspace: dir, Profile: policy.Gateway},
	})
	if err != nil {
		return nil, err
	}
	if f.sessions.byFolder == nil {
		f.sessions.byFolder = map[string]*succession{}
	}
	f.sessions.byFolder[dir] = &succession{current: session.ID(), previous: last.current, calls: 1}
	return session, nil
}

// previousIn returns the id of the folder's session before the current one, or "".
func (s *sessions) previousIn(dir string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.byFolder[dir], new(succession)).previous
}

// mayLeave are the tools that reach outside the workspace when that is allowed.
// Those that walk a tree do not, since the policy would see only where they start.
var mayLeave = []string{"read_file", "write_file", "edit_file", "list_files"}

// placeOf returns the folder that a call works in. A file outside the workspace is
// reached from the top of its file system, under the same policy, and its path is
// then made absolute.
func (f *Face) placeOf(ctx context.Context, dir, tool string, args *arguments) (string, error) {
	if !slices.Contains(mayLeave, tool) {
		return dir, nil
	}
	w, err := workspace.New(dir, workspace.Options{})
	if err != nil {
		return "", err
	}
	path := args.text("path")
	if _, err := w.Resolve(path); !errors.Is(err, arenaerr.Denied) {
		return dir, nil
	}
	values, err := f.Settings.Read(ctx)
	if err != nil || values.On(settings.RestrictToWorkspace) {
		return dir, err
	}
	if !filepath.IsAbs(path) { // not cleaned: .. after a link is not where it seems
		path = dir + string(filepath.Separator) + strings.TrimPrefix(path, "~/")
	}
	return filepath.VolumeName(path) + string(filepath.Separator), args.set("path", path)
}
