package arenatest

import (
	"context"
	"fmt"
	"testing"
	"time"
)

// clause is one promise of a contract. Its check says how it was broken.
type clause struct {
	name  string
	check func(t *testing.T) error
}

func runClauses(t *testing.T, clauses ...clause) {
	t.Helper()
	for _, c := range clauses {
		t.Run(c.name, func(t *testing.T) {
			if err := c.check(t); err != nil {
				t.Error(err)
			}
		})
	}
}

// promptly returns what call returns, or an error if it panics or does not return.
func promptly(call func() error) error {
	done := make(chan error, 1)
	go func() { // left behind only by a part that hangs, which fails the test
		defer func() {
			if value := recover(); value != nil {
				done <- fmt.Errorf("it panicked: %v", value)
			}
		}()
		done <- call()
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		return fmt.Errorf("it did not return within %v", patience)
	}
}

func endedContext(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}
