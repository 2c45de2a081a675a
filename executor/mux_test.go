package executor_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	arenatest "github.com/arena/arena/testing"
)

// saying returns an executor whose tools all give answer.
func saying(answer string, names ...string) executor.Described {
	fake, descriptors := new(arenatest.Executor), make([]registry.Descriptor, len(names))
	for i, name := range names {
		fake.Return(name, answer)
		descriptors[i].Name = name
	}
	return executor.Describe(fake, descriptors...)
}

func mux(t *testing.T, executors ...executor.ToolExecutor) *executor.Mux {
	t.Helper()
	m, err := executor.NewMux(executors...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func names(descriptors []registry.Descriptor) (all []string) {
	for _, d := range descriptors {
		all = append(all, d.Name)
	}
	return all
}

func TestMuxRoutesListsAndRemoves(t *testing.T) {
	inner := mux(t, saying("inner", "alpha", "beta"))
	m := mux(t, new(arenatest.Executor).Return("beta", "bare").Return("gamma", "bare"), inner, saying("own", "alpha"))
	want := func(answers string, listed ...string) {
		t.Helper()
		var got []any
		for _, name := range []string{"alpha", "beta", "gamma"} {
			value, err := m.Execute(t.Context(), name, nil)
			if errors.Is(err, arenaerr.UnknownTool) {
				value = "-"
			}
			got = append(got, value)
		}
		if fmt.Sprint(got) != answers || !slices.Equal(names(m.List()), listed) {
			t.Errorf("got %v and %v, want %s and %v", got, names(m.List()), answers, listed)
		}
	}
	want("[own inner bare]", "beta", "alpha")
	if found := names(m.Search("beta")); !slices.Equal(found, []string{"beta"}) {
		t.Errorf("found %v", found)
	}
	if !m.Remove("alpha") || m.Remove("alpha") || len(inner.List()) != 2 {
		t.Error("Remove must report the first removal only, and leave the inner mux alone")
	}
	want("[- inner bare]", "beta")
	if err := errors.Join(m.Add(saying("new", "alpha")), inner.Add(saying("late", "gamma"))); err != nil {
		t.Fatal(err)
	}
	want("[new inner late]", "beta", "gamma", "alpha")
	if err := m.Add(saying("clash", "beta", "alpha")); !errors.Is(err, arenaerr.Conflict) {
		t.Errorf("got %v", err)
	}
	want("[new inner late]", "beta", "gamma", "alpha")
}

func TestMuxRefusesWhatCannotWork(t *testing.T) {
	m, empty := mux(t, new(arenatest.Executor)), new(executor.Mux)
	for i, err := range []error{
		m.Add(m), m.Add(mux(t, m)), m.Add(new(arenatest.Executor)),
		empty.Add(nil), empty.Add(executor.Switch(nil)), empty.Add((*executor.Mux)(nil)), empty.Add((*executor.Tool)(nil)),
		empty.Add((*arenatest.Executor)(nil)), empty.Add(executor.Describe(nil)), empty.Add(saying("", "")),
		empty.Add(executor.Func[Base, int]("a", "", nil)), empty.Add(echo[box[chan int]]()),
	} {
		if !errors.Is(err, arenaerr.Configuration) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestMuxChangesWhileItIsUsed(t *testing.T) {
	inner := mux(t)
	outer := mux(t, inner)
	var group sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		group.Go(func() {
			for range 100 {
				err := inner.Add(saying(name, name))
				got, _ := outer.Execute(t.Context(), name, nil)
				if err != nil || got != name || !slices.Contains(names(outer.List()), name) || !inner.Remove(name) {
					t.Errorf("%s: got %v, %v", name, got, err)
				}
			}
		})
	}
	group.Wait()
}

func TestMuxListsWhatWasAddedInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		added := rapid.SliceOfNDistinct(arenatest.Descriptors(), 0, 4, func(d registry.Descriptor) string { return d.Name }).Draw(t, "tools")
		m, err := executor.NewMux(executor.Describe(new(arenatest.Executor), added...))
		if err != nil || !slices.Equal(names(m.List()), names(added)) {
			t.Fatalf("got %v, %v", m, err)
		}
	})
}
