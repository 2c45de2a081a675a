package kit

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	arenaerr "github.com/arena/arena/errors"
)

const (
	defaultMaxSubagents = 3
	maxListedSubagents  = 64
	maxResultRunes      = 16384
)

const subagentInstructions = "You are a sub-agent: another agent gave you one task, and sees only your last message. " +
	"Make that a complete report of what you found and did."

// AgentType is a kind of sub-agent.
type AgentType struct {
	Description  string // tells the parent's model when to choose it
	Instructions string
	Tools        []string // nil is all that the parent has
	ReadOnly     bool     // it gets only tools that change nothing
	Model        string   // empty is the parent's
}

func withStandardTypes(own map[string]AgentType) map[string]AgentType {
	types := map[string]AgentType{
		"general":  {Description: "has your tools"},
		"explorer": {Description: "only reads and searches", ReadOnly: true},
	}
	maps.Copy(types, own)
	return types
}

// Status is how far a sub-agent is.
type Status string

// The statuses of a sub-agent. The last three are final.
const (
	Queued      Status = "queued"  // it waits for a place
	Pending     Status = "pending" // it has one, and is being set up
	Running     Status = "running"
	Completed   Status = "completed"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
)

func (s Status) final() bool { return s == Completed || s == Failed || s == Interrupted }

// Subagent is a child session that works on one task.
type Subagent struct {
	Name    string `json:"taskName"`
	Type    string `json:"agentType"`
	Session string `json:"sessionId"`
	Status  Status `json:"status"`
	Result  string `json:"result,omitempty"` // its last words, or why it failed
}

// record is a Subagent as it is stored.
type record struct {
	Subagent
	Noticed bool `json:"noticed,omitempty"` // its result went into the parent's queue
	Taken   bool `json:"taken,omitempty"`   // a wait has dealt with its result
}

func recordsKey(parent string) string { return "subagents/" + parent }

func decodeRecords(stored []byte) (records []record, err error) {
	if stored != nil {
		if err = json.Unmarshal(stored, &records); err != nil {
			return nil, arenaerr.Corrupt.Errorf("the list of sub-agents is damaged, or from a newer version of Arena: %w", err)
		}
	}
	return records, nil
}

// change updates a session's stored list, and announces it.
func (k *Kit) change(ctx context.Context, parent string, edit func([]record) ([]record, error)) error {
	k.teams.announcing.Lock()
	defer k.teams.announcing.Unlock()
	var records []record
	err := k.host.Store().UpdateSetting(context.WithoutCancel(ctx), recordsKey(parent), func(old []byte) (_ []byte, err error) {
		if records, err = decodeRecords(old); err == nil {
			records, err = edit(records)
		}
		if err != nil || len(records) == 0 {
			return nil, err
		}
		return json.Marshal(records)
	})
	if changed := k.custom(parent).SubagentsChanged; err == nil && changed != nil {
		changed(k.asTheyStand(parent, records))
	}
	return err
}

func (k *Kit) changeOne(ctx context.Context, parent, name string, edit func(*record)) error {
	return k.change(ctx, parent, func(records []record) ([]record, error) {
		if i := slices.IndexFunc(records, func(r record) bool { return r.Name == name }); i >= 0 {
			edit(&records[i])
		}
		return records, nil
	})
}

// asTheyStand counts one that has no end, and that this process does not run, as interrupted.
func (k *Kit) asTheyStand(parent string, records []record) []Subagent {
	list := make([]Subagent, len(records))
	for i, r := range records {
		if list[i] = r.Subagent; !r.Status.final() && len(k.teams.members(parent, r.Name)) == 0 {
			list[i].Status = Interrupted
		}
	}
	return list
}

// Subagents returns a session's sub-agents, oldest first.
func (k *Kit) Subagents(ctx context.Context, id string) ([]Subagent, error) {
	k.teams.announcing.Lock()
	defer k.teams.announcing.Unlock()
	stored, err := k.host.Store().Setting(ctx, recordsKey(id))
	if err != nil {
		return nil, err
	}
	records, err := decodeRecords(stored)
	return k.asTheyStand(id, records), err
}

// InterruptSubagent ends one of a session's sub-agents, waits for that, and reports
// whether it was at work.
func (k *Kit) InterruptSubagent(id, name string) bool {
	return name != "" && k.teams.interrupt(id, name)
}

// ClearSubagents deletes those of a session's sub-agents that have ended, and so frees their names.
func (k *Kit) ClearSubagents(ctx context.Context, id string) error {
	var ended []string
	err := k.change(ctx, id, func(records []record) ([]record, error) {
		return slices.DeleteFunc(records, func(r record) bool {
			over := r.Status.final() || len(k.teams.members(id, r.Name)) == 0
			if over {
				ended = append(ended, r.Session)
			}
			return over
		}), nil
	})
	for _, childID := range ended {
		child, failure := k.host.Open(ctx, childID)
		if failure == nil {
			failure = child.Delete(ctx)
		}
		if !errors.Is(failure, arenaerr.NotFound) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
