package model

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// Usage counts tokens.
type Usage struct {
	Input      int `json:"input,omitempty"`      // all of the request, cached or not
	Output     int `json:"output,omitempty"`     // all of the reply, reasoning too
	CacheRead  int `json:"cacheRead,omitempty"`  // the part of Input that came from the provider's cache
	CacheWrite int `json:"cacheWrite,omitempty"` // the part of Input that went into it
	Reasoning  int `json:"reasoning,omitempty"`  // the part of Output that was reasoning
}

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite, u.Reasoning + v.Reasoning}
}

// readUsage reads counts under OpenAI's names and those that others have added.
func readUsage(raw json.RawMessage) Usage {
	root := gjson.ParseBytes(raw)
	count := func(paths ...string) (n int) {
		for _, path := range paths {
			n = max(n, int(min(root.Get(path).Int(), 1<<31-1)))
		}
		return n
	}
	usage := Usage{
		Input:      count("prompt_tokens"),
		Output:     count("completion_tokens"),
		CacheRead:  count("prompt_tokens_details.cached_tokens", "cache_read_input_tokens", "prompt_cache_hit_tokens"),
		CacheWrite: count("prompt_tokens_details.cache_write_tokens", "prompt_tokens_details.cache_creation_input_tokens", "cache_creation_input_tokens"),
		Reasoning:  count("completion_tokens_details.reasoning_tokens"),
	}
	// Gemini counts reasoning in the total alone.
	if hidden := count("total_tokens") - usage.Input - usage.Output; hidden > 0 && usage.Input > 0 {
		usage.Output, usage.Reasoning = usage.Output+hidden, max(usage.Reasoning, hidden)
	}
	return usage
}
