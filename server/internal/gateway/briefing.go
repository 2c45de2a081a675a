package gateway

import (
	"cmp"
	"context"
	"fmt"
	goruntime "runtime"
	"slices"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/git"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/server/internal/settings"
)

const (
	briefedFiles = 30
	briefedNotes = 5
)

type briefing struct {
	Workspace       string      `json:"workspace"`
	OtherWorkspaces []string    `json:"other_workspaces,omitempty"`
	System          string      `json:"system"`
	Shell           string      `json:"shell"`
	Sandbox         bool        `json:"sandbox"`
	Git             gitState    `json:"git"`
	Todos           []todo.Item `json:"todos"`
	Progress        []todo.Note `json:"progress"`
	Memories        string      `json:"memories"`
	Skills          string      `json:"skills"`
	Rules           []string    `json:"rules"`
	Instructions    string      `json:"instructions,omitempty"`
	Problems        []string    `json:"problems,omitempty"`
}

type gitState struct {
	Summary string     `json:"summary"`
	Branch  string     `json:"branch,omitempty"`
	Changes []git.File `json:"changes,omitempty"`
}

func (f *Face) briefingTool() *executor.Tool {
	tool := executor.Func("get_task_briefing",
		"Call this first, and again after a pause. It gives the workspace, the shell, the state of Git, the todos and progress so far, memories, skills and the rules.", f.brief)
	tool.Source, tool.Hints.ReadOnly, tool.Returns = builtinSource, true, nil
	return tool
}

func (f *Face) brief(ctx context.Context, _ struct{}) (briefing, error) {
	w := workspace.FromContext(ctx)
	values, err := f.Settings.Read(ctx)
	if err != nil {
		return briefing{}, err
	}
	shell, syntax := f.Commands.Shell()
	b := briefing{Workspace: w.Dir(), System: goruntime.GOOS, Shell: shell, Sandbox: f.Sandbox.Check(w) == nil}
	b.Rules = rules(values, b.Sandbox, syntax)
	if status, err := git.ReadStatus(ctx, git.Options{Sandbox: f.Sandbox}); err != nil {
		b.Git.Summary = err.Error()
	} else {
		b.Git = gitState{status.String(), status.Branch, status.Files[:min(len(status.Files), briefedFiles)]}
	}
	items, itemsErr := f.Todos.Items(ctx, w.Dir())
	notes, notesErr := f.Todos.Notes(ctx, w.Dir())
	b.Todos, b.Progress = append([]todo.Item{}, items...), append([]todo.Note{}, notes[max(0, len(notes)-briefedNotes):]...)
	var memoriesErr error
	b.Memories, memoriesErr = f.Memories.Digest(ctx, w.Dir())
	skills, skillProblems, skillsErr := f.Skills(ctx, w.Dir())
	written, writtenProblems := skill.LoadInstructions(f.Home, w.Dir())
	b.Skills, b.Instructions = skills.Listing(), written.Prompt()
	for _, problem := range slices.Concat(skillProblems, writtenProblems) {
		b.Problems = append(b.Problems, problem.String())
	}
	folders, foldersErr := f.folders.List(ctx)
	for _, other := range folders {
		if other.Dir != w.Dir() && other.Trusted {
			b.OtherWorkspaces = append(b.OtherWorkspaces, other.Dir)
		}
	}
	return b, cmp.Or(itemsErr, notesErr, memoriesErr, skillsErr, foldersErr)
}

func rules(values settings.Values, sandboxed bool, syntax string) []string {
	either := func(condition bool, yes, no string) string {
		if condition {
			return yes
		}
		return no
	}
	return []string{
		"This is the user's real folder, not a copy. Read a file before you change it, and keep to what was asked. Only the user can switch to another workspace.",
		either(values.On(settings.RestrictToWorkspace),
			"File tools stay inside the workspace. Give paths relative to it.",
			fmt.Sprintf("Give paths relative to the workspace. The user lets these tools reach outside it too: %v.", mayLeave)),
		syntax,
		either(sandboxed,
			"Commands run in a sandbox that can write only the workspace and has no network. Ask for more with network: true, and for the user's own keys, as git push needs, with unsandboxed: true as well.",
			"There is no sandbox here: a command can reach all that the user can."),
		either(values.On(settings.RequireApproval), "Commands need the user's approval.", "Most commands run without approval.") +
			" When a call returns approval_required, tell the user and wait. Then repeat exactly that call with its approval_id. It runs once.",
		"A result with has_more is one page. Read on with get_command_output, from next_offset.",
		"Keep your plan in todo and your progress in report_progress, where the user sees them. Save what is worth knowing next time with save_memory.",
	}
}

// Skills returns those that a client in a folder may use.
func (f *Face) Skills(ctx context.Context, dir string) (_ *skill.Set, problems []skill.Diagnostic, err error) {
	sources := skill.Sources{Project: dir, Folders: f.SkillFolders}
	if f.SkillLibrary != nil {
		if sources.Imported, problems, err = f.SkillLibrary.Skills(ctx); err != nil {
			return nil, nil, err
		}
	}
	set, more := skill.Load(sources)
	return set, append(problems, more...), nil
}

func (f *Face) skills(ctx context.Context) (*skill.Set, error) {
	set, _, err := f.Skills(ctx, workspace.FromContext(ctx).Dir())
	return set, err
}
