package builtin

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/text"
	"github.com/arena/arena/executor/builtin/internal/widgets"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/widget"
)

const (
	maxComparedBytes = 2 << 20
	maxDiffBytes     = 64 << 10
)

// showDiff shows how a text file has changed. The file is written by then, so a
// widget that cannot be shown is no failure of the call.
func (o Options) showDiff(ctx context.Context, rel string, before, after []byte) {
	if o.NoAutomaticWidgets || !workspace.Servable(rel) || max(len(before), len(after)) > maxComparedBytes ||
		bytes.Equal(before, after) || text.IsBinary(before) || text.IsBinary(after) {
		return
	}
	diff := udiff.Unified("a/"+rel, "b/"+rel, text.EncodingOf(before).Decode(before), text.EncodingOf(after).Decode(after))
	if diff == "" { // only the encoding differs
		return
	}
	props := widgets.DiffProps{Path: rel}
	props.Diff, props.Truncated = widgets.Head(diff, maxDiffBytes)
	if end := strings.LastIndexByte(props.Diff, '\n'); props.Truncated && end > maxDiffBytes/2 {
		props.Diff = props.Diff[:end+1]
	}
	_ = executor.CallFrom(ctx).Widgets.Show(ctx, automatic(widgets.Diff, props))
}

// contentToCompare returns what a file holds, as far as showDiff looks at it.
func (o Options) contentToCompare(w *workspace.Workspace, given string) (content []byte, ok bool) {
	if o.NoAutomaticWidgets {
		return nil, false
	}
	file, err := w.Open(given)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	content, err = io.ReadAll(io.LimitReader(file, maxComparedBytes+1))
	return content, err == nil
}

// automatic gives a widget a random id, since some models repeat the ids of their calls.
func automatic(widgetType string, props any) widget.Config {
	return widget.Config{ID: widgetType + "-" + strings.ToLower(rand.Text()[:12]), Type: widgetType, Props: toJSON(props), Automatic: true}
}
