package coding

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

const storeFile = "arena.db"

func conversationsDir(dir, home string) (string, error) {
	if dir == "" && home == "" {
		return "", arenaerr.Configuration.Errorf("there is no home folder to keep sessions in: name a folder, or set ARENA_HOME")
	} else if dir == "" {
		dir = filepath.Join(home, "conversations")
	}
	return dir, nil
}

// startKit gives the session a store and a host of its own.
func (s *Session) startKit(ctx context.Context) (err error) {
	o := s.options
	db, err := s.openStore(ctx)
	if err != nil {
		return err
	}
	s.onClose(db.Close)
	var commands *command.Manager
	if !slices.Contains(o.Without, kit.Tasks) {
		if commands, err = command.NewManager(command.Options{Sandbox: o.Sandbox}); err != nil {
			return err
		}
		s.onClose(commands.Close)
	}
	tools, err := executor.NewMux(builtin.Tools(builtin.Options{Sandbox: o.Sandbox, Commands: commands})...)
	if err != nil {
		return err
	}
	rules, err := policy.New(policy.Options{Settings: db, Rules: slices.Concat(o.Rules, policy.Defaults(policy.Environment{
		Sandboxed:        func(ctx context.Context) bool { return o.Sandbox.Check(workspace.FromContext(ctx)) == nil },
		AllowUnsandboxed: o.AllowUnsandboxed,
		Home:             o.Home,
	}))})
	if err != nil {
		return err
	}
	// As a guest it leaves alone the store's other sessions, whose tools it lacks.
	core := agent.Options{Store: db, Guest: true, Runtime: runtime.Options{ToolExecutor: tools, Policy: rules, WidgetTypes: builtin.WidgetTypes()}}
	if core.Observations = o.Observations; o.Configure != nil {
		o.Configure(&core)
	}
	options := kit.Options{Home: o.Home, Commands: commands, Without: o.Without, AgentTypes: o.AgentTypes, MaxSubagents: o.MaxSubagents}
	if shared := inUserHome(o.Getenv, filepath.Join(".agents", "skills")); shared != "" {
		options.SkillFolders = []string{shared}
	}
	if s.kit, err = kit.New(ctx, core, options); err != nil {
		return err
	}
	s.onClose(func() error { return s.kit.Close(context.Background()) })
	return nil
}

func (s *Session) openStore(ctx context.Context) (_ store.Store, err error) {
	storage := s.options.Storage
	if storage.memory {
		return store.NewMemory(), nil
	}
	if s.lockDir, err = conversationsDir(storage.dir, s.options.Home); err != nil {
		return nil, err
	}
	path := filepath.Join(s.lockDir, storeFile)
	if _, err := os.Stat(path); storage.resume && os.IsNotExist(err) {
		return nil, arenaerr.NotFound.Errorf("there is no session %.200q: %s holds none", storage.id, s.lockDir)
	}
	return sqlite.Open(ctx, path, sqlite.Options{})
}

// lock makes this the session's one live owner, until it closes or the process dies.
func (s *Session) lock(id string) error {
	if s.lockDir == "" {
		return nil
	}
	dir, name := filepath.Join(s.lockDir, "open"), sha256.Sum256([]byte(id)) // ids may differ by case alone
	file, locked := flock.New(filepath.Join(dir, hex.EncodeToString(name[:16])+".lock")), false
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		locked, err = file.TryLock()
	}
	if err != nil {
		return arenaerr.Storage.Errorf("locking session %s: %w", id, err)
	} else if !locked {
		return arenaerr.Busy.Errorf("session %s is open already, in this process or another", id)
	}
	s.closers = slices.Insert(s.closers, 0, file.Unlock) // last of all
	return nil
}
