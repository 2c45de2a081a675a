package model

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
)

const (
	chatRoute  = "/chat/completions"
	openAIHost = "api.openai.com"
	geminiHost = "generativelanguage.googleapis.com"
)

// NewOpenAI returns a client for OpenAI's chat completions, which most providers
// and local servers speak. It makes no request yet. It is a [Describer] and a [Lister].
func NewOpenAI(options Options) (Model, error) {
	return newClient(options, func(base *url.URL) wire { return dialectOf(base.Hostname(), options.Name) })
}

// chatWire is chat completions in the dialect of one kind of server.
type chatWire int

const (
	plainChat chatWire = iota
	openAIChat
	geminiChat
	dashScopeChat
	liteLLMChat
	ollamaChat
	vLLMChat
)

// dialectOf knows hosted providers by their host, and the others by the model's name.
func dialectOf(host, name string) chatWire {
	provider, _, _ := strings.Cut(strings.ToLower(name), "/")
	switch {
	case isOpenAI(host) || strings.HasSuffix(host, ".openai.azure.com"):
		return openAIChat
	case host == geminiHost:
		return geminiChat
	case isDashScope(host) || provider == "dashscope":
		return dashScopeChat
	case provider == "ollama":
		return ollamaChat
	case provider == "vllm":
		return vLLMChat
	}
	return plainChat
}

// isOpenAI knows the regional hosts too, such as eu.api.openai.com.
func isOpenAI(host string) bool { return strings.HasSuffix("."+host, "."+openAIHost) }

// isDashScope knows the regional hosts too, such as dashscope-intl.aliyuncs.com.
func isDashScope(host string) bool {
	return strings.Contains(host, "dashscope") && strings.HasSuffix(host, ".aliyuncs.com")
}

// steersThinking reports whether this server has a known way to set a model's thinking.
func (w chatWire) steersThinking(id string) bool {
	switch {
	case strings.HasPrefix(id, "claude-"):
		return w == liteLLMChat
	case strings.HasPrefix(id, "qwen"):
		hybrid := !strings.Contains(id, "instruct") && !strings.Contains(id, "thinking")
		return hybrid && (w == dashScopeChat || w == ollamaChat || w == vLLMChat)
	}
	return true
}

func (chatWire) route() string { return chatRoute }

func (chatWire) authorize(header http.Header, key string, _ concessions) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

func (chatWire) decoder(reply *assembler) decoder { return reply }

func (w chatWire) concession(refused *failure) concessions {
	switch {
	case refused.mentions("stream_options"), refused.mentions("include_usage"):
		return withoutUsage
	case refused.mentions("reasoning_content"):
		return withoutReasoning
	case w == liteLLMChat && refused.isAboutThoughts(): // Claude misses the signed thinking that this wire cannot carry
		return withoutThoughts
	case w == dashScopeChat && refused.mentions("enable_thinking") && refused.mentions("true"):
		return alwaysThinking
	case w != openAIChat && (refused.mentions("use 'max_completion_tokens'") || refused.mentions("tool_call") && refused.mentions("string too long")):
		return openAIRules
	}
	return 0
}

// reachesOpenAI reports whether OpenAI's own checks await the request.
func (w chatWire) reachesOpenAI(o *outgoing) bool { return w == openAIChat || o.made&openAIRules != 0 }

func (chatWire) encodeTool(out []byte, name, description, schema string) []byte {
	out = appendField(out, `{"type":"function","function":{"name":`, name)
	if description != "" {
		out = appendField(out, `"description":`, description)
	}
	return append(append(appendItem(out, `"parameters":`), schema...), "}}"...)
}

func (w chatWire) encode(o *outgoing) []byte {
	fields := object{}
	if o.options.ExtraBody["stream"] != false && o.made&withoutUsage == 0 {
		fields["stream_options"] = object{"include_usage": true}
	}
	if limit := o.maxTokens(); limit > 0 && w.reachesOpenAI(o) {
		fields["max_completion_tokens"] = limit // its reasoning models refuse the older name
	} else if limit > 0 {
		fields["max_tokens"] = limit
	}
	w.setThinking(fields, o)
	if o.options.Temperature != nil && w.takesTemperature(fields, o) {
		fields["temperature"] = o.temperature()
	}
	out := o.open(fields)
	if o.leftToUs("tools") && len(o.Tools) > 0 {
		out = append(appendItem(out, `"tools":`), o.tools.encoded...)
	}
	if o.leftToUs("messages") {
		out = appendItem(out, `"messages":[`)
		for i := range o.Messages {
			out = w.appendMessage(out, &o.Messages[i], o)
		}
		out = append(out, ']')
	}
	return append(out, '}')
}

func (w chatWire) takesTemperature(fields object, o *outgoing) bool {
	switch effort := fields["reasoning_effort"]; {
	case o.family.has(noTemperature), fields["thinking"] != nil:
		return false
	case o.family.has(temperatureOrThought):
		return effort == "none" // with no effort named, some of them reason
	default:
		return effort == nil || w != liteLLMChat
	}
}

func (w chatWire) setThinking(fields object, o *outgoing) {
	level := o.level()
	if w == dashScopeChat || w == liteLLMChat {
		level = o.levelOrSetting()
	}
	if o.family.has(toolsOrThought) && len(o.Tools) > 0 && w == openAIChat {
		level = ThinkingOff
	}
	isQwen := strings.Contains(strings.ToLower(o.options.Model), "qwen")
	switch {
	case level == "", level == ThinkingOff && o.made&alwaysThinking != 0:
	case w == dashScopeChat:
		fields["enable_thinking"] = level.on()
		if level.on() {
			fields["preserve_thinking"] = true
		}
		if level.on() && (o.Thinking != "" || o.options.ThinkingBudget > 0) {
			fields["thinking_budget"] = o.budget(level)
		}
	case w == liteLLMChat:
		if level.on() && o.made&withoutThoughts == 0 {
			setLiteLLMThinking(fields, o, level)
		}
	case w == vLLMChat && isQwen:
		fields["chat_template_kwargs"] = object{"enable_thinking": level.on()}
	case level == ThinkingOff:
		fields["reasoning_effort"] = "none"
	case w == ollamaChat:
		fields["reasoning_effort"] = string(level.nearest(lowToHigh))
	default:
		fields["reasoning_effort"] = string(level)
	}
}

func setLiteLLMThinking(fields object, o *outgoing, level Thinking) {
	budget, byBudget := o.budget(level), o.family.levels == nil || o.options.ThinkingBudget > 0
	switch {
	case o.family.has(adaptive):
		byBudget = false
	case o.family.has(claude): // the budget that LiteLLM derives from an effort may not fit a set limit
		budget, byBudget = o.claudeBudget(level, cmp.Or(o.maxTokens(), o.family.output)), byBudget || o.maxTokens() > 0
		if budget == 0 {
			return
		}
	}
	fields["drop_params"] = true
	if byBudget {
		fields["thinking"] = object{"type": "enabled", "budget_tokens": budget}
	} else {
		fields["reasoning_effort"] = string(level)
	}
}
