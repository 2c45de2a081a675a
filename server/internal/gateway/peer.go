//nolint:staticcheck // logs, sampling and roots are deprecated, but servers still use them
package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
)

// answerTime is how long a call stays for a client to come back with answers.
const answerTime = 10 * time.Minute

// round is one request of a client. A call that asks it something takes several.
type round struct {
	ctx     context.Context
	request *sdk.CallToolRequest
}

func (r round) progress(report executor.Progress) {
	if token := r.request.Params.GetProgressToken(); token != nil {
		_ = r.request.Session.NotifyProgress(r.ctx, &sdk.ProgressNotificationParams{ // the client may have gone
			ProgressToken: token, Progress: report.Done, Total: report.Total, Message: report.Message,
		})
	}
}

// peer is the client of a call, as that call's upstream server meets it.
type peer struct {
	tool    string
	round   atomic.Pointer[round]
	early   atomic.Pointer[sdk.InputResponseMap] // answers that came with the first request
	cancel  context.CancelFunc
	asks    chan sdk.InputRequestMap
	answers chan sdk.InputResponseMap
	done    chan *sdk.CallToolResult
	refusal error       // takes the result's place
	expiry  *time.Timer // runs while it is parked
}

func (f *Face) peerOf(callID string) mcp.Peer {
	if found, ok := f.peers.Load(callID); ok {
		return found.(*peer)
	}
	return nil
}

// callUpstream runs a call beside its request, since it may outlast that.
func (f *Face) callUpstream(ctx context.Context, request *sdk.CallToolRequest, c *call) (*sdk.CallToolResult, error) {
	running, cancel := context.WithCancel(f.open)
	p := &peer{
		tool: request.Params.Name, cancel: cancel,
		asks: make(chan sdk.InputRequestMap), answers: make(chan sdk.InputResponseMap, 1), done: make(chan *sdk.CallToolResult, 1),
	}
	p.round.Store(&round{ctx, request})
	if len(request.Params.InputResponses) > 0 {
		p.early.Store(&request.Params.InputResponses)
	}
	f.peers.LoadOrStore(c.ID, p) // a second use of an approval does not take the first one's place
	f.work.Go(func() {
		defer cancel()
		defer f.peers.CompareAndDelete(c.ID, p)
		result := f.run(running, c, func(report executor.Progress) { p.round.Load().progress(report) })
		p.refusal = c.refusal
		p.done <- result
	})
	return f.await(ctx, p)
}

func (f *Face) await(ctx context.Context, p *peer) (*sdk.CallToolResult, error) {
	select {
	case result := <-p.done:
		if p.refusal != nil {
			return nil, p.refusal
		}
		return result, nil
	case <-ctx.Done():
		p.cancel()
		return <-p.done, nil
	case inputs := <-p.asks:
		state := rand.Text()
		p.expiry = time.AfterFunc(answerTime, func() {
			f.parked.Delete(state)
			p.cancel()
		})
		f.parked.Store(state, p)
		return &sdk.CallToolResult{InputRequests: inputs, RequestState: state}, nil
	}
}

// resume hands a client's answers to the call that waits for them.
func (f *Face) resume(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	state := request.Params.RequestState
	found, _ := f.parked.Load(state)
	p, ok := found.(*peer)
	if !ok || p.tool != request.Params.Name || !f.parked.CompareAndDelete(state, p) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "no call waits under this requestState: it is wrong, used or too old"}
	}
	p.expiry.Stop()
	p.round.Store(&round{ctx, request})
	p.answers <- request.Params.InputResponses
	return f.await(ctx, p)
}

func (p *peer) Takes(input sdk.InputRequest) bool {
	can := p.round.Load().request.ClientCapabilities()
	if can == nil {
		return false
	}
	switch params := input.(type) {
	case *sdk.ElicitParams:
		if params == nil || can.Elicitation == nil {
			return false
		}
		if params.Mode == "url" || params.URL != "" {
			return can.Elicitation.URL != nil
		}
		return can.Elicitation.Form != nil || can.Elicitation.URL == nil
	case *sdk.CreateMessageParams, *sdk.CreateMessageWithToolsParams:
		return can.Sampling != nil
	case *sdk.ListRootsParams:
		return can.RootsV2 != nil
	}
	return false
}

// Meta always offers apps: Arena holds a view's grant, whether or not the client draws it.
func (p *peer) Meta() sdk.Meta {
	request := p.round.Load().request
	offered := map[string]any{"extensions": map[string]any{appsExtension: map[string]any{"mimeTypes": []string{appMediaType}}}}
	can := cmp.Or(request.ClientCapabilities(), &sdk.ClientCapabilities{})
	if can.Elicitation != nil {
		offered["elicitation"] = can.Elicitation
	}
	if can.Sampling != nil {
		offered["sampling"] = can.Sampling
	}
	if can.RootsV2 != nil {
		offered["roots"] = struct{}{}
	}
	meta := sdk.Meta{sdk.MetaKeyClientCapabilities: offered}
	if level := request.Params.Meta[logLevelKey]; level != nil {
		meta[logLevelKey] = level
	}
	return meta
}

func (p *peer) Log(message *sdk.LoggingMessageParams) {
	r := p.round.Load()
	_ = r.request.Session.Log(r.ctx, &sdk.LoggingMessageParams{Level: message.Level, Logger: message.Logger, Data: message.Data}) // the client may have gone
}

func (p *peer) Ask(ctx context.Context, inputs sdk.InputRequestMap) (sdk.InputResponseMap, error) {
	if r := p.round.Load(); r.request.ProtocolVersion() < firstStatelessVersion {
		return r.ask(ctx, inputs)
	}
	if early := p.early.Swap(nil); early != nil {
		return *early, nil
	}
	select {
	case p.asks <- inputs:
		select {
		case answers := <-p.answers:
			return answers, nil
		case <-ctx.Done():
			p.cancel() // or its answers would be taken for those to a later question
		}
	case <-ctx.Done():
	}
	return nil, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
}

// ask sends requests to an older client, on the stream of its own.
func (r round) ask(ctx context.Context, inputs sdk.InputRequestMap) (_ sdk.InputResponseMap, err error) {
	asking, cancel := context.WithCancel(r.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	answers, client := sdk.InputResponseMap{}, r.request.Session
	for id, input := range inputs {
		switch params := input.(type) {
		case *sdk.ElicitParams:
			answers[id], err = client.Elicit(asking, params)
		case *sdk.CreateMessageParams:
			answers[id], err = client.CreateMessage(asking, params)
		case *sdk.CreateMessageWithToolsParams:
			answers[id], err = client.CreateMessageWithTools(asking, params)
		case *sdk.ListRootsParams:
			answers[id], err = client.ListRoots(asking, params)
		}
		if err != nil {
			return nil, arenaerr.Execution.Errorf("the client did not answer the server's request: %w", err)
		}
	}
	return answers, nil
}
