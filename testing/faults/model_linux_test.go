package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type object = map[string]any

// The steps of a plan, which is what a client's message says. Each is one reply
// of the model.
const (
	stepRun     = "run"     // a command
	stepGuarded = "guarded" // a command that needs approval
	stepAsk     = "ask"
	stepShow    = "show"
	stepUnmount = "unmount"
	stepHold    = "hold"  // a command, once the harness lets the reply go on
	stepFlood   = "flood" // more text than a connection's buffers hold
)

const floodBytes = 6 << 20

var (
	planPattern = regexp.MustCompile(`plan\(([a-z ]*)\)`)
	// keyPattern finds what tells a command from all others.
	keyPattern = regexp.MustCompile(`(?:run|guarded)-\d+`)
)

// scriptedModel follows the plan in a conversation's last message from the user.
type scriptedModel struct {
	runsDir string
	further map[string]toolCall // more steps, by name
	keys    atomic.Int64

	mu   sync.Mutex
	hold *hold
}

type toolCall struct {
	name      string
	arguments object
}

type hold struct {
	reached chan struct{}
	release chan struct{}
}

// expectHold returns what the next hold step will wait at.
func (m *scriptedModel) expectHold() *hold {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hold = &hold{make(chan struct{}, 1), make(chan struct{})}
	return m.hold
}

// command returns arguments for bash that leave a file for each execution. The
// file is empty, so a full disk does not stop it.
func (m *scriptedModel) command(kind string) object {
	key := m.keys.Add(1)
	return object{"command": fmt.Sprintf(": > %s/%s-%d.$$.$RANDOM; sleep 0.0%d", m.runsDir, kind, key, key%8)}
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	send := func(delta object, finish any) {
		chunk, _ := json.Marshal(object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
		fmt.Fprintf(w, "data: %s\n\n", chunk)
		_ = http.NewResponseController(w).Flush() // the node may be dead
	}
	step := nextStep(r)
	w.Header().Set("Content-Type", "text/event-stream")
	for range 4 {
		send(object{"content": fmt.Sprint("word", m.keys.Add(1), " ")}, nil)
		time.Sleep(5 * time.Millisecond) // so that faults fall inside replies
	}
	switch step {
	case stepFlood:
		for range floodBytes / 8192 {
			send(object{"content": fmt.Sprintf("%8192d", m.keys.Add(1))}, nil)
		}
	case stepHold:
		m.mu.Lock()
		hold := m.hold
		m.mu.Unlock()
		select {
		case hold.reached <- struct{}{}:
		default:
		}
		select {
		case <-hold.release:
		case <-r.Context().Done():
		}
	}
	if name, arguments := m.call(step); name == "" {
		send(object{}, "stop")
	} else {
		encoded, _ := json.Marshal(arguments)
		function := object{"name": name, "arguments": string(encoded)}
		send(object{"tool_calls": []object{{"index": 0, "id": fmt.Sprint("call", m.keys.Add(1)), "type": "function", "function": function}}}, "tool_calls")
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (m *scriptedModel) call(step string) (name string, arguments object) {
	n := m.keys.Add(1)
	widget := fmt.Sprint("table", n%2)
	switch step {
	case stepRun, stepHold:
		return "bash", m.command(stepRun)
	case stepGuarded:
		return "bash", m.command(stepGuarded)
	case stepAsk:
		options := []object{{"id": "allow", "label": "Yes"}, {"id": "deny", "label": "No"}}
		return "ask_user", object{"questions": []object{{"id": "question", "question": "Well?", "options": options}}}
	case stepShow:
		return "show_widget", object{"widgetId": widget, "widgetType": "table", "props": object{"columns": []object{{"key": "n"}}, "rows": []object{{"n": n}}}}
	case stepUnmount:
		return "unmount_widget", object{"widgetId": widget}
	}
	return m.further[step].name, m.further[step].arguments
}

// nextStep returns "" once the plan is done.
func nextStep(r *http.Request) string {
	var request struct {
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&request) // a dying node sends half of one
	done := 0
	for _, message := range slices.Backward(request.Messages) {
		if message.Role == "assistant" {
			done++
		} else if plan := planPattern.FindSubmatch(message.Content); message.Role == "user" && plan != nil {
			if steps := strings.Fields(string(plan[1])); done < len(steps) {
				return steps[done]
			}
			break
		}
	}
	return ""
}
