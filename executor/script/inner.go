package script

import (
	"context"
	"encoding/json"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script/internal/wire"
	"github.com/arena/arena/registry"
)

// serve starts on a script's call or question. The worker bounds their number.
func (j *job) serve(ctx context.Context, request wire.Message) {
	reply := wire.Message{Op: wire.Reply, ID: request.ID}
	if !j.stepAside() {
		reply.Error = arenaerr.Limit.Errorf("%d scripts are waiting for tools already: try again when some have ended", cap(j.pool.waiting))
		j.send(reply)
		return
	}
	j.calls.Go(func() {
		result := perform(ctx, request)
		j.announce(result.Files)
		reply.Data, reply.Error = j.valueOf(result)
		j.send(reply)
	})
}

// stepAside frees the job's place for the scripts that it may be about to wait
// for. It never blocks, so no script waits for a place while it holds one.
func (j *job) stepAside() bool {
	if j.place == j.pool.waiting {
		return true
	}
	select {
	case j.pool.waiting <- struct{}{}:
		<-j.place
		j.place = j.pool.waiting
		return true
	default:
		return false
	}
}

func perform(ctx context.Context, request wire.Message) executor.ToolResult {
	call := executor.CallFrom(ctx)
	if request.Op == wire.Call {
		return call.Tool(ctx, request.Name, request.Data)
	}
	var questions []executor.Question
	_ = json.Unmarshal(request.Data, &questions) // the worker encoded them
	return executor.Normalize(call.Ask(ctx, questions))
}

// valueOf returns what a script gets of a result: its data, or else its text.
func (j *job) valueOf(result executor.ToolResult) (json.RawMessage, *arenaerr.Error) {
	data := result.Data
	if text := result.StructuredContent.Text(); data == nil && text != "" && result.Error == nil {
		data = executor.Normalize(text, nil).Data
	}
	var unfit error
	if limit := j.pool.options.MaxMessageBytes; len(data) > limit {
		unfit = arenaerr.Limit.Errorf("its %d bytes exceed the limit of %d: ask for less", len(data), limit)
	} else if data != nil {
		unfit = registry.CheckJSON(data)
	}
	if unfit != nil {
		data = nil
	}
	switch {
	case result.Error != nil:
		return data, &arenaerr.Error{Code: result.Error.Code, Message: result.Error.Message}
	case unfit != nil:
		return nil, arenaerr.From(unfit, arenaerr.Validation).Code.Errorf("it ran, but a script cannot take its result: %v", unfit)
	}
	return data, nil
}

// announce adds files to those of the outer result, each path once.
func (j *job) announce(files []executor.File) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, file := range files {
		if i := slices.IndexFunc(j.files, func(known executor.File) bool { return known.Path == file.Path }); i < 0 {
			j.files = append(j.files, file)
		} else if file.Presented {
			j.files[i].Presented = true
		}
	}
}
