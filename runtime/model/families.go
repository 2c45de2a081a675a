package model

import (
	"slices"
	"strings"
)

// family is what is known of the models whose ids start alike.
type family struct {
	prefixes       string // separated by spaces
	window, output int    // in tokens; zero is unknown
	levels         []Thinking
	quirks         quirks
}

type quirks uint8

const (
	adaptive             quirks = 1 << iota // Claude: takes an effort, not a budget
	noTemperature                           // refuses to have one set
	toolsOrThought                          // OpenAI: on chat completions it takes tools only with reasoning off
	temperatureOrThought                    // OpenAI: takes a temperature only with reasoning off
	claude                                  // whoever serves it
	signedCalls                             // Gemini: refuses past calls that have no thought signature
)

func (f family) has(q quirks) bool { return f.quirks&q != 0 }

var (
	offToHigh     = []Thinking{ThinkingOff, ThinkingLow, ThinkingMedium, ThinkingHigh}
	offToXHigh    = []Thinking{ThinkingOff, ThinkingLow, ThinkingMedium, ThinkingHigh, ThinkingXHigh}
	lowToHigh     = offToHigh[1:]
	lowToXHigh    = offToXHigh[1:]
	minimalToHigh = allLevels[1:5]
	budgeted      = allLevels[:5]
)

// families are tried in order. The last row of a vendor is for its newest
// models, and so for those that come after them.
var families = []family{
	{"claude-3-7", 200_000, 64_000, budgeted, 0},
	{"claude-3-5", 200_000, 8192, nil, 0},
	{"claude-3", 200_000, 4096, nil, 0},
	{"claude-opus-4-0 claude-opus-4-1 claude-opus-4-2025", 200_000, 32_000, budgeted, 0},
	{"claude-opus-4-6 claude-sonnet-4-6", 200_000, 128_000, offToHigh, adaptive},
	{"claude-opus-4-5 claude-sonnet-4 claude-haiku-4", 200_000, 64_000, budgeted, 0},
	{"claude-opus-5-5 claude-sonnet-5-5", 1_000_000, 128_000, lowToXHigh, adaptive | noTemperature},
	{"claude-opus-4-7 claude-opus-4-8 claude-opus-5 claude-sonnet-5", 1_000_000, 128_000, offToXHigh, adaptive | noTemperature},
	{"claude-fable claude-mythos", 1_000_000, 128_000, lowToXHigh, adaptive | noTemperature},
	{"claude-", 200_000, 128_000, lowToHigh, adaptive | noTemperature},

	{"gpt-4o", 128_000, 16_384, nil, 0},
	{"gpt-4.1", 1_047_576, 32_768, nil, 0},
	{"o1 o3 o4", 200_000, 100_000, lowToHigh, noTemperature},
	{"gpt-oss", 0, 0, lowToHigh, 0},
	{"gpt-5-chat", 128_000, 16_384, nil, 0},
	{"gpt-5.1-chat gpt-5.2-chat gpt-5.3-chat", 128_000, 16_384, nil, noTemperature},
	// The window of these is 400,000 tokens, less the part that is kept for output.
	{"gpt-5.1", 272_000, 128_000, offToHigh, temperatureOrThought},
	{"gpt-5.2 gpt-5.3", 272_000, 128_000, offToXHigh, temperatureOrThought},
	{"gpt-5.4-mini gpt-5.4-nano", 272_000, 128_000, offToXHigh, temperatureOrThought | toolsOrThought},
	{"gpt-5.", 922_000, 128_000, offToXHigh, temperatureOrThought | toolsOrThought},
	{"gpt-5", 272_000, 128_000, minimalToHigh, noTemperature},
	{"gpt-6-sol gpt-6-luna gpt-6.1-terra", 922_000, 128_000, offToXHigh, noTemperature | toolsOrThought},
	{"gpt-6", 922_000, 128_000, lowToXHigh, noTemperature},

	{"gemini-1 gemini-2.0", 1_048_576, 8192, nil, 0},
	{"gemini-2.5-flash", 1_048_576, 65_536, offToHigh, 0},
	{"gemini-2.5", 1_048_576, 65_536, lowToHigh, 0},
	{"gemini-3-pro", 1_048_576, 65_536, []Thinking{ThinkingLow, ThinkingHigh}, signedCalls},
	{"gemini-", 1_048_576, 65_536, lowToHigh, signedCalls},

	// The window of open weights is up to whoever serves them.
	{"qwen3-coder qwen3-vl", 0, 0, nil, 0},
	{"qwen3 qwen-plus qwen-flash qwen-turbo qwen-latest", 0, 0, budgeted, 0},
}

func familyOf(id string, w wire) family {
	id = strings.ToLower(id[strings.LastIndexByte(id, '/')+1:])
	if at := strings.Index(id, "claude-"); at >= 0 { // clouds put a region before it, and proxies write 4.5
		id = strings.ReplaceAll(id[at:], ".", "-")
	}
	var found family
	for _, f := range families {
		if slices.ContainsFunc(strings.Fields(f.prefixes), func(prefix string) bool { return strings.HasPrefix(id, prefix) }) {
			found = f
			break
		}
	}
	if strings.HasPrefix(id, "claude-") {
		found.quirks |= claude
	}
	if chat, ok := w.(chatWire); ok && !chat.steersThinking(id) {
		found.levels = nil
	}
	return found
}
