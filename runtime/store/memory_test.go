package store_test

import (
	"testing"

	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
)

func TestMemory(t *testing.T) {
	arenatest.TestStore(t, func(*testing.T) func() store.Store {
		data := store.NewMemory()
		if err := data.Close(); err != nil {
			t.Fatal(err)
		}
		return func() store.Store { return data.Join() }
	})
}
