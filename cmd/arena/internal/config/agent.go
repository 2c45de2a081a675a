package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
)

// equipment says what sessions are equipped with.
type equipment struct {
	Workspace    string // that the settings were loaded for, if any
	Without      []kit.Feature
	MaxSubagents int
	ChatMemory   bool
	Compaction   agent.Compaction
}

func (p *parser) equipment(workspaceDir string) equipment {
	e := equipment{Workspace: workspaceDir, MaxSubagents: p.count("ARENA_MAX_SUBAGENTS", 64), ChatMemory: p.boolean("ARENA_CHAT_MEMORY", false)}
	for _, name := range p.list("ARENA_WITHOUT") {
		feature := kit.Feature(strings.ToLower(name))
		if e.Without = append(e.Without, feature); !slices.Contains(kit.Features(), feature) {
			p.reject("ARENA_WITHOUT", fmt.Sprintf("some of %v, with commas between them", kit.Features()))
		}
	}
	e.Compaction.SummaryTokens = p.count("ARENA_COMPACTION_SUMMARY_MAX_TOKENS", maxCount)
	if text := p.getenv("ARENA_CONTEXT_COMPACTION_RATIO"); text != "" {
		ratio, err := strconv.ParseFloat(text, 64)
		if e.Compaction.Ratio = ratio; err != nil || !(ratio > 0 && ratio <= 1) {
			p.reject("ARENA_CONTEXT_COMPACTION_RATIO", "a number above 0 and at most 1, with a point, such as 0.8")
		}
	}
	return e
}
