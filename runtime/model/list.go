package model

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxListPages = 20
	listTimeout  = 30 * time.Second
)

// Models makes no retry: whoever shows a list would rather hear of a failure.
func (c *client) Models(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	o := &outgoing{client: c, made: concessions(c.learned.Load())}
	ids, after := []string{}, ""
	for range maxListPages {
		page, err := o.listPage(ctx, after)
		if err != nil {
			return nil, err
		}
		for _, id := range page.Get("data.#.id").Array() {
			if c.wire == geminiChat {
				id.Str = strings.TrimPrefix(id.Str, "models/")
			}
			if id.Str != "" {
				ids = append(ids, id.Str)
			}
		}
		if after = page.Get("last_id").Str; after == "" || !page.Get("has_more").Bool() {
			slices.Sort(ids)
			return slices.Compact(ids), nil
		}
	}
	return nil, arenaerr.Limit.Errorf("%s lists more than %d pages of models", c.base.Host, maxListPages)
}

func (o *outgoing) listPage(ctx context.Context, after string) (gjson.Result, error) {
	target := o.base.JoinPath("models")
	if after != "" {
		query := target.Query()
		query.Set("after_id", after)
		target.RawQuery = query.Encode()
	}
	var body []byte
	err := o.exchange(ctx, http.MethodGet, target, nil, func(response io.Reader) (err error) {
		if body, err = io.ReadAll(io.LimitReader(response, maxEvent+1)); err != nil {
			return broken("the list of models broke off: %v", err)
		} else if len(body) > maxEvent {
			return eventTooLarge()
		}
		return nil
	})
	failed, _ := errors.AsType[*failure](err)
	switch {
	case failed == nil:
		// Ollama without a model has null for its data.
		if page := gjson.ParseBytes(body); isJSONObject(string(body)) && page.Get("data").Exists() {
			return page, nil
		}
	case ctx.Err() != nil:
		return gjson.Result{}, stopped(ctx)
	case o.concede(failed):
		return o.listPage(ctx, after)
	case !slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, failed.status):
		return gjson.Result{}, failed.report(o.options.APIKey)
	}
	return gjson.Result{}, arenaerr.NotFound.Errorf("%s has no list of models", o.base.Host)
}
