package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

type retryPolicy struct {
	retries       int
	base, longest time.Duration
}

// wait is the pause before retry n, counted from 0, given the Retry-After header.
func (p retryPolicy) wait(n int, retryAfter string) time.Duration {
	if seconds, err := strconv.ParseFloat(retryAfter, 64); err == nil && seconds >= 0 {
		return p.capped(seconds)
	}
	if date, err := http.ParseTime(retryAfter); err == nil {
		return p.capped(time.Until(date).Seconds())
	}
	return p.capped(rand.Float64() * p.base.Seconds() * float64(uint64(1)<<min(n, 62)))
}

func (p retryPolicy) capped(seconds float64) time.Duration {
	if seconds >= p.longest.Seconds() {
		return p.longest
	}
	return time.Duration(max(seconds, 0) * float64(time.Second))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return stopped(ctx)
	}
}

// stopped is the error of a request whose context has ended.
func stopped(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &arenaerr.Error{Code: arenaerr.Timeout, Message: "the deadline passed before the model finished", Cause: ctx.Err()}
	}
	return &arenaerr.Error{Code: arenaerr.Cancelled, Message: "operation cancelled", Cause: ctx.Err()}
}
