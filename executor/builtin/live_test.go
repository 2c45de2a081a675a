//go:build unix

package builtin_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

// patchLog is a journal that keeps the patches, and tells a function of each.
type patchLog struct {
	mu      sync.Mutex
	patches []json.RawMessage
	react   func(patch string)
}

func (l *patchLog) Record(_ context.Context, event events.Event) error {
	if updated, ok := event.(widget.Updated); ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.patches = append(l.patches, updated.Patch)
		l.react(string(updated.Patch))
	}
	return nil
}

func newLiveHost(t *testing.T, react func(h host, patch string)) (h host, log *patchLog) {
	t.Parallel()
	need(t, "bash")
	log = &patchLog{react: func(patch string) { react(h, patch) }}
	h = newHostWith(t, "ws", builtin.Options{}, runtime.Options{WidgetTypes: builtin.WidgetTypes(), Journal: log})
	return h, log
}

func printed(props gjson.Result) (text string) {
	for _, chunk := range props.Get("chunks").Array() {
		text += chunk.Str
	}
	return text
}

func TestOutputIsLiveMappedAndWhole(t *testing.T) {
	h, _ := newLiveHost(t, func(h host, patch string) {
		for _, word := range []string{"one", "two"} {
			if strings.Contains(patch, word) {
				h.put(word, "")
			}
		}
	})
	// Each pause lasts until what came before it has been shown.
	h.call("bash", object{"command": `await() { until [ -e $1 ]; do sleep 0.02; done; }
		printf 'one \303'; await one; printf '\251 two %s' "${PWD:0:9}"; await two; printf '%s/a\n' "${PWD:9}"; exit 3`})
	instance, props := h.automatic()
	if printed(props) != "one é two /home/user/a\n" || props.Get("status").Str != "failed" || props.Get("exitCode").Int() != 3 {
		t.Errorf("ended as %s", props.Raw)
	}
	if !strings.HasSuffix(instance.Text, "/home/user/a\n```\n\nExit code 3.") {
		t.Errorf("reads as %q", instance.Text)
	}
}

func TestAFloodOfOutputIsBounded(t *testing.T) {
	h, log := newLiveHost(t, func(h host, _ string) { h.put("seen", "") })
	h.call("bash", object{"command": `until [ -e seen ]; do yes "$PWD é" | head -n 100000; done; echo end`})
	_, props := h.automatic()
	text := printed(props)
	if !strings.HasSuffix(text, "/home/user é\nend\n") || strings.ContainsAny(text, "\ufffd0") || !props.Get("truncated").Bool() || props.Get("status").Str != "done" {
		t.Errorf("ended as %.300s", props.Raw)
	}
	for _, patch := range log.patches {
		if len(patch) > 20<<10 {
			t.Errorf("a patch has %d bytes", len(patch))
		}
	}
}

func TestOutputEndsWithAStoppedCommand(t *testing.T) {
	for name, timeout := range map[string]int{"cancelled": 30, "timed out": 2} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			h, _ := newLiveHost(t, func(host, string) {
				if name == "cancelled" {
					cancel()
				}
			})
			h.ExecuteTool(ctx, "bash", object{"command": "echo begun >&2; sleep 30", "timeout": timeout})
			if _, props := h.automatic(); printed(props) != "begun\n" || props.Get("status").Str != "failed" || props.Get("exitCode").Exists() {
				t.Errorf("ended as %s", props.Raw)
			}
		})
	}
}

func TestACommandRunsWhereItsOutputIsNotShown(t *testing.T) {
	t.Parallel()
	for _, h := range hostsThatShowNothing(t) {
		if got := h.bash("sleep 0.7; echo x").Stdout; got != "x\n" {
			t.Errorf("printed %q", got)
		}
		h.wantNoWidget()
	}
}
