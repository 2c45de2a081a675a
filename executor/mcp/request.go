package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

// request is a call's business with a server, over all its rounds.
type request struct {
	ctx    context.Context
	call   executor.Call
	peer   Peer        // may be nil
	chatty atomic.Bool // the server has sent its peer a notice
	asking atomic.Int32
	turn   sync.Mutex // a call has one question open at a time

	told     context.Context // ends when the server has been told that the request is cancelled
	markTold context.CancelFunc
}

// requestKey leads from the context of an HTTP request to the request that caused it.
type requestKey struct{}

// round is what one sending of a request carries.
type round struct {
	token     string
	responses sdk.InputResponseMap
	state     string
}

// needs is what a server wants before it is sent the request again.
type needs struct {
	inputs sdk.InputRequestMap
	state  string
}

func needsOf(needed bool, inputs sdk.InputRequestMap, state string) *needs {
	if !needed && len(inputs) == 0 {
		return nil
	}
	return &needs{inputs, state}
}

// send makes a request, and repeats it only when the server asks for that.
func (l *link) send(ctx context.Context, once func(context.Context, round) (*needs, error)) error {
	s := l.server
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.client.ctx, cancel)()
	r, next := &request{ctx: ctx, call: executor.CallFrom(ctx), peer: peerOf(ctx)}, round{token: rand.Text()}
	if r.peer != nil {
		l.wantLogs(ctx)
	}
	r.told, r.markTold = context.WithCancel(context.Background())
	l.mu.Lock()
	l.requests[next.token] = r
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.requests, next.token)
		l.ended.Broadcast()
	}()
	for range maxRounds {
		needed, err := once(context.WithValue(ctx, requestKey{}, r), next)
		switch visits := visitsIn(err); {
		case len(visits) > 0:
			err = s.visit(r, visits)
		case err != nil:
			l.awaitNotice(r)
			return l.failure(ctx, err)
		case needed == nil:
			r.awaitLastNotices()
			return nil
		default:
			next.state = needed.state
			next.responses, err = s.provide(r, needed.inputs)
		}
		if err != nil {
			return err
		}
	}
	return arenaerr.Limit.Errorf("the MCP server %q still wanted input after %d rounds", s.Name, maxRounds)
}

// awaitNotice waits for the notice that the SDK posts, in the background, of a
// cancelled request. Closing first would leave the server at work.
func (l *link) awaitNotice(r *request) {
	if l.process == nil && r.ctx.Err() != nil {
		select {
		case <-r.told.Done():
		case <-time.After(stopGrace / 2):
		}
	}
}

// codeRejected is how the SDK marks a request that it could not deliver.
const codeRejected = -32005

// answerIn returns the error that the server answered with, or nil if it gave none.
func answerIn(err error) *jsonrpc.Error {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || answer.Code == codeRejected && answer.Message == "rejected by transport" {
		return nil
	}
	return answer
}

func (l *link) failure(ctx context.Context, err error) error {
	s := l.server
	switch answer := answerIn(err); {
	case s.client.ctx.Err() != nil:
		return s.closed()
	case ctx.Err() != nil:
		return arenaerr.From(ctx.Err(), arenaerr.Cancelled)
	case answer != nil:
		refusal := arenaerr.Execution.Errorf("the MCP server %q answered with an error: %s", s.Name, s.explain(answer)).With("mcpCode", answer.Code)
		if answer.Code == sdk.CodeMissingRequiredClientCapabilities && len(answer.Data) <= maxNoteBytes { // a peer may have them next time
			return refusal.With("mcpData", answer.Data)
		}
		return refusal
	}
	why := s.explain(l.blame(err))
	if l.process != nil && l.process.mute.Load() {
		l.lose(err) // the session may notice later than the next call comes
	}
	return arenaerr.Interrupted.Errorf("the MCP server %q gave no usable answer: %s. The call may or may not have taken effect; check before repeating it",
		s.Name, why)
}

func (s *server) provide(r *request, inputs sdk.InputRequestMap) (sdk.InputResponseMap, error) {
	if r.peerTakes(inputs) {
		return r.peer.Ask(r.ctx, inputs)
	}
	responses := sdk.InputResponseMap{}
	for _, id := range slices.Sorted(maps.Keys(inputs)) {
		params, ok := inputs[id].(*sdk.ElicitParams)
		if !ok || params == nil {
			return nil, arenaerr.Execution.Errorf("the MCP server %q wants sampling or roots, which Arena does not offer", s.Name)
		}
		response, err := s.question(r.ctx, r, params)
		if err != nil {
			return nil, err
		}
		responses[id] = response
	}
	return responses, nil
}

// visitsIn returns the pages that a server, refusing a request, wants visited first.
func visitsIn(err error) []*sdk.ElicitParams {
	var data struct{ Elicitations []*sdk.ElicitParams }
	if answer := answerIn(err); answer == nil || answer.Code != sdk.CodeURLElicitationRequired || json.Unmarshal(answer.Data, &data) != nil {
		return nil
	}
	return slices.DeleteFunc(data.Elicitations, func(p *sdk.ElicitParams) bool { return p == nil })
}

func (s *server) visit(r *request, visits []*sdk.ElicitParams) error {
	for _, params := range visits {
		if response, err := s.question(r.ctx, r, params); err != nil || response.Action != accept {
			return cmp.Or[error](err, arenaerr.Denied.Errorf("the MCP server %q needs the user to visit a page first, and they have not", s.Name))
		}
	}
	return nil
}

// elicit answers a server of the older generation, whose question does not say
// which call it is for. Calls may be different people's, so it is never guessed.
func (l *link) elicit(ctx context.Context, params *sdk.ElicitParams) (sdk.Result, error) {
	l.mu.Lock()
	running := slices.Collect(maps.Values(l.requests))
	if len(running) > 1 { // one that waits for an answer is not asking again
		running = slices.DeleteFunc(running, func(r *request) bool { return r.asking.Load() > 0 })
	}
	l.mu.Unlock()
	if len(running) != 1 {
		return nil, &jsonrpc.Error{
			Code: jsonrpc.CodeInvalidRequest, Message: "the client cannot tell which call this question is for: call the tool again, by itself",
		}
	}
	asking, cancel := context.WithCancel(running[0].ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return l.server.question(asking, running[0], params)
}
