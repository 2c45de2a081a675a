package kit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
)

var taskName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`) })

type assignment struct {
	Name    string `json:"taskName" jsonschema:"a new name in lower_snake_case"`
	Message string `json:"message" jsonschema:"the whole task: the sub-agent sees nothing of this conversation"`
	Type    string `json:"agentType,omitempty"`
}

type spawnArgs struct {
	Agents []assignment `json:"agents"`
}

type waitArgs struct {
	Names   []string `json:"taskNames,omitempty" jsonschema:"all, if left out"`
	Seconds int      `json:"timeoutSeconds,omitempty"`
}

type interruptArgs struct {
	Name string `json:"taskName"`
}

type roster struct {
	Agents []report `json:"agents"`
}

type report struct {
	Name   string `json:"taskName"`
	Status Status `json:"status"`
	Result string `json:"result,omitempty"`
	Note   string `json:"note,omitempty"`
}

func (k *Kit) subagentTools() []executor.ToolExecutor {
	var types []string
	for _, name := range slices.Sorted(maps.Keys(k.options.AgentTypes)) {
		types = append(types, fmt.Sprintf("%s (%s)", name, k.options.AgentTypes[name].Description))
	}
	spawn := executor.Func("spawn_agents", "Hand self-contained tasks to sub-agents, which work in your workspace at the same time. "+
		"Get their reports with wait_agents. agentType is general unless you say: "+strings.Join(types, ", ")+".", k.spawn)
	wait := executor.Func("wait_agents", "Wait until sub-agents have ended, and get their reports.", k.wait)
	interrupt := executor.Func("interrupt_agent", "Stop a sub-agent.", func(ctx context.Context, args interruptArgs) (report, error) {
		if !k.InterruptSubagent(callerOf(ctx).session.ID(), args.Name) {
			return report{}, arenaerr.NotFound.Errorf("no sub-agent %.100q is at work", args.Name)
		}
		return report{Name: args.Name, Status: Interrupted}, nil
	})
	wait.Hints.Timeout = -1
	spawn.Source, wait.Source, interrupt.Source = "builtin", "builtin", "builtin"
	return []executor.ToolExecutor{spawn, wait, interrupt, k.relayTool()}
}

func (k *Kit) checkAssignments(given []assignment, records []record, atWork int) error {
	switch {
	case len(given) == 0:
		return arenaerr.Validation.Errorf("agents must hold at least one task")
	case len(given) == 1 && atWork >= k.options.MaxSubagents:
		return arenaerr.Limit.Errorf("%d sub-agents are at work, which is the most: wait for one to end", atWork)
	case len(records)+len(given) > maxListedSubagents:
		return arenaerr.Limit.Errorf("a session has at most %d sub-agents", maxListedSubagents)
	}
	for i, a := range given {
		_, known := k.options.AgentTypes[cmp.Or(a.Type, "general")]
		switch {
		case !taskName().MatchString(a.Name) || a.Name == "root":
			return arenaerr.Validation.Errorf("a taskName is up to 64 of a-z, 0-9 and _, starts with a letter and is not root; %.100q will not do", a.Name)
		case slices.ContainsFunc(records, func(r record) bool { return r.Name == a.Name }),
			slices.ContainsFunc(given[:i], func(b assignment) bool { return b.Name == a.Name }):
			return arenaerr.Conflict.Errorf("the taskName %s is taken", a.Name)
		case !known:
			return arenaerr.Validation.Errorf("agentType is one of %v, not %.100q", slices.Sorted(maps.Keys(k.options.AgentTypes)), a.Type)
		case strings.TrimSpace(a.Message) == "":
			return arenaerr.Validation.Errorf("%s has no message", a.Name)
		}
	}
	return nil
}

// spawn starts or queues all the tasks, or none.
func (k *Kit) spawn(ctx context.Context, args spawnArgs) (started roster, _ error) {
	parent := callerOf(ctx).session
	now, err := parent.Snapshot(ctx)
	if err != nil {
		return started, err
	}
	var members []*member
	err = k.change(ctx, parent.ID(), func(records []record) ([]record, error) {
		atWork := len(k.teams.members(parent.ID(), ""))
		if err := k.checkAssignments(args.Agents, records, atWork); err != nil {
			return nil, err
		}
		for i, a := range args.Agents {
			m := &member{message: a.Message, placed: make(chan struct{}), done: make(chan struct{})}
			m.Subagent = Subagent{Name: a.Name, Type: cmp.Or(a.Type, "general"), Session: uuid.NewString(), Status: Pending}
			if m.ctx, m.cancel = context.WithCancel(k.ctx); atWork+i >= k.options.MaxSubagents {
				m.Status = Queued
			}
			members, records = append(members, m), append(records, record{Subagent: m.Subagent})
			started.Agents = append(started.Agents, report{Name: m.Name, Status: m.Status})
		}
		k.teams.edit(parent.ID(), k.options.MaxSubagents, func(team []*member) []*member { return append(team, members...) })
		return records, nil
	})
	for _, m := range members {
		if err != nil || !k.background(&k.work, func(context.Context) { k.supervise(parent, now, m) }) {
			k.dismiss(parent.ID(), m)
		}
	}
	if err != nil {
		return roster{}, err
	}
	return started, nil
}

func (k *Kit) dismiss(parent string, m *member) {
	m.cancel()
	k.teams.announcing.Lock() // so that nobody reads a list from before its end, and then misses it here
	defer k.teams.announcing.Unlock()
	k.teams.edit(parent, k.options.MaxSubagents, func(team []*member) []*member {
		return slices.DeleteFunc(team, func(other *member) bool { return other == m })
	})
	close(m.done)
}

func (k *Kit) wait(ctx context.Context, args waitArgs) (all roster, _ error) {
	parent := callerOf(ctx).session
	chosen := func(name string) bool { return len(args.Names) == 0 || slices.Contains(args.Names, name) }
	patience, cancel := context.WithTimeout(ctx, time.Duration(min(cmp.Or(max(args.Seconds, 0), 3600), 86400))*time.Second)
	defer cancel()
	list, err := k.Subagents(ctx, parent.ID())
	if err != nil {
		return all, err
	}
	for _, name := range args.Names {
		if !slices.ContainsFunc(list, func(s Subagent) bool { return s.Name == name }) {
			return all, arenaerr.NotFound.Errorf("there is no sub-agent %.100q", name)
		}
	}
	for _, m := range k.teams.members(parent.ID(), "") {
		if chosen(m.Name) {
			select {
			case <-m.done:
			case <-patience.Done():
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return all, err
	}
	return k.collect(ctx, parent, chosen)
}

// collect hands over each result that the parent has not had, and takes back its notice.
func (k *Kit) collect(ctx context.Context, parent *agent.Session, chosen func(string) bool) (all roster, err error) {
	var before []record
	err = k.change(ctx, parent.ID(), func(records []record) ([]record, error) {
		for i, standing := range k.asTheyStand(parent.ID(), records) {
			if r := &records[i]; chosen(r.Name) {
				r.Subagent = standing
				before = append(before, *r)
				r.Taken = r.Status.final()
			}
		}
		return records, nil
	})
	all.Agents = []report{}
	for _, r := range before {
		fresh := !r.Taken
		if fresh && r.Noticed && err == nil {
			fresh, err = parent.Dequeue(context.WithoutCancel(ctx), noticeID(r.Subagent))
		}
		line := report{Name: r.Name, Status: r.Status, Result: r.Result}
		if !fresh {
			line.Result, line.Note = "", "You have had its report."
		}
		all.Agents = append(all.Agents, line)
	}
	return all, err
}

func noticeID(s Subagent) string { return "subagent-" + s.Session }
