// Package coding is a coding agent for a Go program, with no server and no terminal.
//
//	session, err := coding.Create(ctx, coding.Options{Dir: project})
//	defer session.Close(ctx)
//	text, err := session.Prompt(ctx, "Make the failing test pass.")
//
// It runs the same loop and the same equipment as arena serve: a [Session] is an
// agent.Session that a kit.Kit equips, with events, callbacks and one live owner.
// docs/agent.md is the manual.
package coding

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/policy"
)

// Diagnostic tells of a skill, an extension or an MCP server that did not load, or
// loaded with a flaw. It never stops a session.
type Diagnostic = skill.Diagnostic

// Storage says where a session's log is kept. Its zero value is a new session in
// the folder conversations of Options.Home.
type Storage struct {
	dir, id        string
	memory, resume bool
}

// InMemory keeps nothing on disk. An empty id gets a UUID.
func InMemory(id string) Storage { return Storage{id: id, memory: true} }

// OnDisk starts a session in the store in dir, and is a Conflict if the id is taken.
// An empty dir is the default one, and an empty id gets a UUID.
func OnDisk(dir, id string) Storage { return Storage{dir: dir, id: id} }

// Resume reopens a session of the store in dir. It is NotFound if there is none, and
// Busy while another Session has it open.
func Resume(dir, id string) Storage { return Storage{dir: dir, id: id, resume: true} }

// Verdict is a person's answer about a call.
type Verdict int

// The verdicts.
const (
	Deny        Verdict = iota
	Allow               // this once
	AllowAlways         // and remember a rule for the same call
)

// Options describe a session. All may be left out.
type Options struct {
	Dir     string // to work in; empty is where a resumed session worked, else the current folder
	Storage Storage
	Home    string              // the user's AGENTS.md, skills and mcp.json; empty is ARENA_HOME, else ~/.arena
	Getenv  func(string) string // for models, mcp.json and the home folders; nil is os.Getenv
	Env     map[string]string   // laid over what the session's commands and MCP servers inherit

	// Model, if nil, is that of a resumed session, else ARENA_MODEL, else that of
	// the first provider whose key is set.
	Model      model.Model
	Models     []model.Model // more that SetModel knows, and CycleModel goes through
	Thinking   model.Thinking
	Compaction *agent.Compaction

	Agent        string // the id of an agent that is installed in the Host
	Instructions string // added to the system message
	Tools        []executor.ToolExecutor
	ActiveTools  []string // nil is all; a name that the session lacks is an UnknownTool error
	Extensions   []Extension
	Sources      []Source // the session closes them, also if it cannot be created
	// Scripts are folders of JavaScript and TypeScript extensions, which are trusted
	// as they are. The program must have called script.Main.
	Scripts []string

	MCP     bool         // connect to the servers in mcp.json files
	Servers []mcp.Server // and to these
	// Trust says whether to use a project's mcp.json that is new or has changed. The
	// agent can write that file, so show the change to a person. Nil trusts none.
	Trust func(trust.Change) bool

	// Approve is asked about each call that needs approval, a sub-agent's too. Nil denies.
	Approve func(ctx context.Context, request agent.Request) Verdict
	// AskUser answers a tool's questions; an error, or no answers, skips them. With nil
	// there is no ask_user tool. For both, ctx ends once the answer is not needed.
	AskUser func(ctx context.Context, request agent.Request) ([]executor.Answer, error)
	Profile string       // told to the policy; empty is policy.Headless
	Mode    runtime.Mode // and so is this; empty keeps that of a resumed session

	// Kit, if set, is a running host to open the session on. Its store, tools and
	// policy are used, so Storage gives only the id, and the options below do nothing.
	Kit *kit.Kit

	Rules            []policy.Rule    // come before Arena's default rules
	Sandbox          *sandbox.Sandbox // without one, each command needs approval
	AllowUnsandboxed bool             // unless this is set
	Without          []kit.Feature
	AgentTypes       map[string]kit.AgentType
	MaxSubagents     int
	Observations     *observe.Hub // the caller closes it after the session
	// Configure may change the options of the session's own host, such as its limits.
	Configure func(*agent.Options)
}

// over returns o with each field that is zero taken from defaults.
func (o Options) over(defaults Options) Options {
	own, other := reflect.ValueOf(&o).Elem(), reflect.ValueOf(defaults)
	for i := range own.NumField() {
		if own.Field(i).IsZero() {
			own.Field(i).Set(other.Field(i))
		}
	}
	return o
}

func (o Options) complete() Options {
	o = o.over(Options{Getenv: os.Getenv, Profile: policy.Headless})
	if o.Home == "" && o.Kit != nil {
		o.Home = o.Kit.Home()
	}
	if o.Home == "" {
		o.Home = defaultHome(o.Getenv)
	}
	return o
}

// inUserHome returns a path in the user's home folder, or "" if there is no such folder.
func inUserHome(getenv func(string) string, path string) string {
	for _, variable := range []string{"HOME", "USERPROFILE"} {
		if home := getenv(variable); home != "" {
			return filepath.Join(home, path)
		}
	}
	return ""
}

func defaultHome(getenv func(string) string) string {
	home := cmp.Or(getenv("ARENA_HOME"), "~/.arena")
	if home == "~" || strings.HasPrefix(filepath.ToSlash(home), "~/") {
		return inUserHome(getenv, home[1:])
	}
	return home
}
