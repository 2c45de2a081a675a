package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The agent can write a workspace's .env, so that file may set only the names
// below. A variable that is added to Arena is refused there until it is listed.
var (
	modelNames = []string{
		"ARENA_MODEL", "ARENA_MAX_TOKENS", "ARENA_TEMPERATURE", "ARENA_ENABLE_THINKING", "ARENA_THINKING_BUDGET", "ARENA_EXTRA_BODY",
		"ARENA_MODEL_MAX_RETRIES", "ARENA_MODEL_RETRY_BASE_MS", "ARENA_MODEL_RETRY_MAX_MS", "ARENA_MODEL_STREAM_IDLE_TIMEOUT_MS",
		"ARENA_CONTEXT_WINDOW", "ARENA_CONTEXT_COMPACTION_RATIO", "ARENA_COMPACTION_SUMMARY_MAX_TOKENS",
		"ARENA_WEB_SEARCH_MODEL", "ARENA_IMAGE_SEARCH_MODEL", "ARENA_IMAGE_MODEL", "ARENA_IMAGE_SIZE", "ARENA_SPEECH_MODEL",
		"DASHSCOPE_SPEECH_VOICE", "DASHSCOPE_TASK_TIMEOUT_MS", "DASHSCOPE_TASK_POLL_INTERVAL_MS",
	}
	keyNames = []string{"ARENA_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "LITELLM_API_KEY", "DASHSCOPE_API_KEY"}
	// endpointKeys has the keys that each endpoint may be sent: the first that is set.
	endpointKeys = map[string][]string{
		"LITELLM_PROXY_URL": {"LITELLM_API_KEY", "ARENA_API_KEY"},
		"ARENA_API_BASE":    {"ARENA_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"},
		"OPENAI_BASE_URL":   {"ARENA_API_KEY", "OPENAI_API_KEY"},

		"DASHSCOPE_API_BASE": {"DASHSCOPE_API_KEY"},
		"DASHSCOPE_BASE_URL": {"DASHSCOPE_API_KEY"},
	}
)

const maxNamesShown = 12

// restrictWorkspace removes what the workspace's file may not set, and returns a
// line for each reason.
func (e *environment) restrictWorkspace(path, userPath string) (notices []string) {
	ignored := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(e.workspace)) {
		if reason := e.objection(name, userPath); reason != "" {
			delete(e.workspace, name)
			ignored[reason] = append(ignored[reason], name)
		}
	}
	for reason, names := range ignored {
		if extra := len(names) - maxNamesShown; extra > 0 {
			names = append(names[:maxNamesShown], fmt.Sprintf("and %d more", extra))
		}
		notices = append(notices, fmt.Sprintf("ignored %s in %s: %s", strings.Join(names, ", "), path, reason))
	}
	slices.Sort(notices)
	return notices
}

// objection returns why the workspace's file may not set name, or "".
func (e *environment) objection(name, userPath string) string {
	switch {
	case slices.Contains(modelNames, name), slices.Contains(keyNames, name):
		return ""
	case endpointKeys[name] != nil:
		key := e.outsideKey(endpointKeys[name])
		if key == "" || fromProcess(name) != "" { // the latter is used in its place anyway
			return ""
		}
		return fmt.Sprintf("the agent can write this file, and %s, which is set elsewhere, would be sent there; set the endpoint and its key in one place", key)
	case strings.HasPrefix(name, "ARENA_"):
		return "the agent can write this file, so it sets only the model, its tuning and its keys; use the environment or " + userPath
	}
	return "not read by Arena, nor passed to commands"
}

// outsideKey returns the first of keys that is set, unless its value is the workspace's.
func (e *environment) outsideKey(keys []string) string {
	for _, key := range keys {
		if value := e.Getenv(key); value != e.workspace[key].value {
			return key
		} else if value != "" {
			break
		}
	}
	return ""
}
