package model_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/model"
)

// BenchmarkChunk reads 8-byte deltas in chunks of the size that providers send.
func BenchmarkChunk(b *testing.B) {
	const chunks = 2000
	for name, delta := range map[string]string{
		"text":      `{"content":"00001 w "}`,
		"arguments": `{"tool_calls":[{"index":0,"function":{"arguments":"00001 w "}}]}`,
		"unalike":   `{"content":"00001 w ","padding":"00001"}`,
	} {
		var body strings.Builder
		for i := range chunks {
			body.WriteString(`data: {"id":"chatcmpl-1","object":"chat.completion.chunk","created":1700000000,"model":"scripted",` +
				`"choices":[{"index":0,"delta":` + strings.ReplaceAll(delta, "00001", fmt.Sprintf("%05d", i)) + `,"finish_reason":null}]}` + "\n\n")
		}
		b.Run(name, func(b *testing.B) {
			run(b, body.String()+"data: [DONE]\n\n", ask())
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*chunks), "ns/chunk")
		})
	}
}

// BenchmarkRequest sends 600 KB of history and a dozen tools.
func BenchmarkRequest(b *testing.B) {
	var request model.Request
	for i := range 12 {
		request.Tools = append(request.Tools, registry.Descriptor{
			Name: fmt.Sprint("tool.", i), Description: strings.Repeat("Does a thing. ", 20),
			Parameters: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`),
		})
	}
	text := strings.Repeat("A line of ordinary text, with a \"quote\" and an é.\n", 60)
	for i := range 100 {
		id := fmt.Sprint("call_", i)
		request.Messages = append(request.Messages,
			model.Message{Role: model.Assistant, Content: text, ToolCalls: []model.ToolCall{{ID: id, Name: "tool.1", Arguments: `{"path":"a.txt"}`}}},
			model.Message{Role: model.Tool, ToolCallID: id, Content: text})
	}
	b.SetBytes(int64(200 * len(text)))
	run(b, okStream, request)
}

func run(b *testing.B, body string, request model.Request) {
	m := replaying(b, func() io.Reader { return strings.NewReader(body) })
	b.ReportAllocs()
	for b.Loop() {
		if _, err := m.Stream(b.Context(), request, discard); err != nil {
			b.Fatal(err)
		}
	}
}
