package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxErrorBody = 64 << 10
	maxErrorText = 2000 // characters
	// A key shorter than this is a placeholder, and would match inside ordinary words.
	minSecret = 4
)

// ErrOverflow is in the chain of an error that says a request outgrew the model's window.
var ErrOverflow = errors.New("the conversation does not fit the model's context window")

// ErrOutage is in the chain of an error that was no fault of the request and
// outlasted the retries. A [Chain] answers it with its next model.
var ErrOutage = errors.New("the model's provider is not answering")

// stage is how far an attempt got. Each stage has its own count of retries.
type stage int

const (
	streaming stage = iota
	requesting
	stages
)

// failure is why an attempt gave no reply. Its text may hold the key, so it
// leaves the package only through report.
type failure struct {
	message    string
	status     int // zero when there is none
	stage      stage
	transient  bool
	overflow   bool
	retryAfter string
	cause      error
}

func (f *failure) Error() string { return f.message }

// mentions takes a phrase in lower case.
func (f *failure) mentions(phrase string) bool {
	return strings.Contains(strings.ToLower(f.message), phrase)
}

func (f *failure) isAboutThoughts() bool {
	return f.status == http.StatusBadRequest && f.mentions("thinking") && f.mentions("block")
}

func (f *failure) isAboutImages() bool {
	return f.status == http.StatusBadRequest && !f.overflow && f.mentions("image")
}

// broken is the failure of a stream that may well work the next time.
func broken(format string, args ...any) *failure {
	return &failure{message: fmt.Sprintf(format, args...), transient: true}
}

// tooLarge is the failure of a reply that passes a limit.
func tooLarge(format string, args ...any) *failure {
	return &failure{message: fmt.Sprintf(format, args...), cause: arenaerr.Limit}
}

func (f *failure) report(key string) *arenaerr.Error {
	report := &arenaerr.Error{Code: arenaerr.Model, Message: "Model request failed", Cause: f.cause}
	message := f.message
	if len(key) >= minSecret && strings.Contains(message, key) {
		message, report.Cause = strings.ReplaceAll(message, key, "[key]"), nil
	}
	if f.overflow {
		report.Cause = ErrOverflow
	} else if f.transient {
		report.Cause = errors.Join(ErrOutage, report.Cause)
	}
	if f.status != 0 {
		report.Message += " (" + strings.TrimSpace(fmt.Sprint(f.status, " ", http.StatusText(f.status))) + ")"
		report.Context = map[string]any{"status": f.status}
	}
	oneLine := strings.Join(strings.Fields(strings.ToValidUTF8(message, "\uFFFD")), " ")
	report.Message += fmt.Sprintf(": %.*s", maxErrorText, cmp.Or(oneLine, "the provider gave no reason"))
	return report
}

func transientStatus(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusRequestTimeout ||
		status == http.StatusConflict || status == http.StatusTooManyRequests
}

// providerFailure reads an error as providers write it: an object with or
// without an "error" around it, an array of one, or plain text.
func providerFailure(body string) *failure {
	if !validJSON(body) {
		return &failure{message: body, overflow: saysOverflow(body)}
	}
	detail := gjson.Parse(body)
	if detail.IsArray() {
		detail = detail.Get("0")
	}
	if inner := detail.Get("error"); inner.IsObject() || (inner.Str != "" && !detail.Get("message").Exists()) {
		detail = inner
	}
	f := &failure{message: cmp.Or(detail.Get("message").Str, detail.Get("detail").String(), detail.String())}
	var kind string
	for _, field := range []string{"code", "status", "type"} {
		value := detail.Get(field)
		if status := int(value.Int()); f.status == 0 && status >= 400 && status < 600 {
			f.status = status
		}
		kind += " " + strings.ToLower(value.Str)
	}
	f.overflow = f.status != http.StatusTooManyRequests && saysOverflow(kind+" "+f.message)
	switch {
	case f.overflow:
	case f.status != 0:
		f.transient = transientStatus(f.status)
	default:
		f.transient = slices.ContainsFunc(transientKinds, func(word string) bool { return strings.Contains(kind, word) })
	}
	return f
}

// transientKinds are parts of the codes and types of errors that pass.
var transientKinds = []string{
	"rate_limit", "throttl", "resource_exhausted", "overloaded", "unavailable", "timeout", "server_error", "internal", "api_error",
}

func saysOverflow(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(overflowPhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// overflowPhrases are how providers say that a request is too long. Only OpenAI has a code for it.
var overflowPhrases = []string{
	"context_length_exceeded", "maximum context length", "exceeds the context window", // OpenAI, vLLM
	"prompt is too long", "exceed context limit", "request_too_large", // Anthropic
	"exceeds the maximum number of tokens allowed",    // Gemini
	"range of input length should be",                 // DashScope
	"contextwindowexceedederror", "input is too long", // LiteLLM, and Bedrock behind it
	"prompt too long", "exceeds the context length", // Ollama
	"longer than the maximum model length", // vLLM
	"exceeds the available context size",   // llama.cpp
}
