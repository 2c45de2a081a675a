package kit

import (
	"cmp"
	"context"
	"html"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/agent"
)

const (
	// shelfLife is how long loaded resources serve new turns before the files are read again.
	shelfLife  = 2 * time.Second
	maxShelved = 256
	// ownFolders is the project of sessions in folders of their own, without Options.Project.
	ownFolders = "own folders"
)

// Resources are what files and memories tell a session, as they were at one moment.
type Resources struct {
	Skills       *skill.Set
	Instructions skill.Instructions
	Diagnostics  []skill.Diagnostic

	project   string
	remembers bool
	prompt    string
}

// Load reads a session's resources now. Extra skills come before those of files.
// Whatever cannot be read gives a diagnostic.
func (k *Kit) Load(ctx context.Context, s *agent.Session, extra []skill.Skill) *Resources {
	r := &Resources{project: s.Setup().Workspace}
	var dir, seenAs string
	if ws, err := s.Workspace(); err == nil {
		dir, seenAs = filepath.Join(ws.Dir(), ws.SoleRepository()), ws.Home()
		r.project = ws.Dir()
		defer func() { // the model must get the paths that its tools take
			r.prompt = strings.ReplaceAll(r.prompt, ` path="`+html.EscapeString(ws.Dir()), ` path="`+html.EscapeString(seenAs))
		}()
	}
	inRealFolder := k.inRealFolder(ctx, s)
	if !inRealFolder {
		r.project = cmp.Or(k.options.Project, ownFolders)
	}
	r.remembers = k.has(Memory) && (inRealFolder || s.Info().User != "" || k.options.ChatMemory)
	if k.has(Instructions) {
		r.Instructions, r.Diagnostics = skill.LoadInstructions(k.options.Home, dir)
	}
	if k.has(Skills) {
		k.loadSkills(ctx, r, skill.Sources{Skills: extra, Project: dir})
	}
	var memories string
	if r.remembers {
		var err error
		memories, err = k.bank.Of(s.Info().User).Digest(ctx, r.project)
		r.note("memory_load_failed", "the memories", err)
	}
	r.prompt = paragraphs(r.Instructions.Prompt(), r.Skills.Listing(), memories)
	return r
}

// inRealFolder goes by a sub-agent's parent, since the folder that it was given may be a copy.
func (k *Kit) inRealFolder(ctx context.Context, s *agent.Session) bool {
	if parent := s.Setup().Parent; parent != "" {
		root, err := k.host.Open(ctx, parent)
		return err == nil && root.Setup().Workspace != ""
	}
	return s.Setup().Workspace != ""
}

func (k *Kit) loadSkills(ctx context.Context, r *Resources, sources skill.Sources) {
	var flaws []skill.Diagnostic
	if k.options.Home != "" {
		sources.Folders = []string{filepath.Join(k.options.Home, "skills")}
	}
	if library := k.options.Library; library != nil {
		var err error
		sources.Imported, flaws, err = library.Skills(ctx)
		r.Diagnostics = append(r.Diagnostics, flaws...)
		r.note("skill_load_failed", "the skill library", err)
	}
	sources.Folders = append(sources.Folders, k.options.SkillFolders...)
	r.Skills, flaws = skill.Load(sources)
	r.Diagnostics = append(r.Diagnostics, flaws...)
}

func (r *Resources) note(code, source string, err error) {
	if err != nil {
		r.Diagnostics = append(r.Diagnostics, skill.Diagnostic{Code: code, Severity: skill.Error, Source: source, Message: err.Error()})
	}
}

// shelf keeps resources for a moment, since a turn asks for its equipment more than once.
type shelf struct {
	mu     sync.Mutex
	loaded map[shelfKey]shelved
}

type shelfKey struct{ session, workspace string }

type shelved struct {
	*Resources
	at time.Time
}

func (h *shelf) get(s *agent.Session, load func() *Resources) *Resources {
	key := shelfKey{s.ID(), s.Setup().Workspace}
	h.mu.Lock()
	found := h.loaded[key]
	h.mu.Unlock()
	if time.Since(found.at) < shelfLife {
		return found.Resources
	}
	found = shelved{load(), time.Now()}
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.loaded, func(_ shelfKey, old shelved) bool { return found.at.Sub(old.at) >= shelfLife })
	if h.loaded == nil || len(h.loaded) >= maxShelved {
		h.loaded = map[shelfKey]shelved{}
	}
	h.loaded[key] = found
	return found.Resources
}
