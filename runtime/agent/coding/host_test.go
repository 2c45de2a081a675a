package coding_test

import (
	"context"
	"errors"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent/coding"
)

func (w *world) host(defaults coding.Options) *coding.Host {
	host, err := coding.NewHost(w.options(defaults))
	w.must(err)
	w.Cleanup(func() { w.must(host.Close(context.Background())) })
	w.model.Otherwise(say("ok"))
	return host
}

func TestAHostLaysOptionsOverItsDefaultsAndClosesItsSessions(t *testing.T) {
	w := newWorld(t)
	_, err := coding.NewHost(coding.Options{Storage: coding.InMemory("")})
	w.fails(err, arenaerr.Configuration)
	host := w.host(coding.Options{Instructions: "SHARED", Tools: tools(constant("usual", ""))})
	plain := w.adopt(host.Create(w.ctx, coding.Options{}))
	special := w.adopt(host.Create(w.ctx, coding.Options{Tools: tools(constant("special", ""))}))
	for s, want := range map[session][]bool{plain: {true, false}, special: {false, true}} {
		s.prompt("go")
		w.equal([]bool{offers(w.last(), "usual"), offers(w.last(), "special")}, want)
		w.contains(w.system(), "SHARED")
	}
	w.must(plain.Close(w.ctx))
	w.equal(len(host.Sessions()), 1)
	w.must(host.Close(w.ctx))
	_, err = special.Prompt(w.ctx, "go")
	w.fails(err, arenaerr.Closed)
	_, err = host.Create(w.ctx, coding.Options{})
	w.fails(err, arenaerr.Closed)
}

func TestAHostsCloseAwaitsACreationAndReportsFailures(t *testing.T) {
	w, reading, proceed, created := newWorld(t), make(chan struct{}), make(chan struct{}), make(chan error)
	host, err := coding.NewHost(w.options(coding.Options{}))
	w.must(err)
	stuck := errors.New("stuck")
	go func() {
		_, err := host.Create(w.ctx, coding.Options{Sources: []coding.Source{{Close: func() error { return stuck },
			Read: func(context.Context) (string, []coding.Extension, error) {
				close(reading)
				<-proceed
				return "", nil, nil
			}}}})
		created <- err
	}()
	<-reading
	go close(proceed)
	w.equal(errors.Is(host.Close(w.ctx), stuck), true)
	w.must(errors.Join(<-created, host.Close(w.ctx)))
}

func TestAgentsAreInstalledReplacedAndRetiredWhileSessionsRun(t *testing.T) {
	w := newWorld(t)
	host, freed := w.host(coding.Options{}), ""
	reviewer := func(source, revision string, names ...string) coding.Agent {
		return coding.Agent{ID: "reviewer", Source: source, Revision: revision, Prepare: func(context.Context) (coding.Extension, func() error, error) {
			e := coding.Extension{Instructions: "REVISION " + revision}
			for _, name := range names {
				e.Tools = append(e.Tools, constant(name, ""))
			}
			return e, func() error { freed += revision; return nil }, nil
		}}
	}
	runs := func(s session, revision string) {
		t.Helper()
		s.prompt("go")
		w.contains(w.system(), "REVISION "+revision)
	}
	first, err := host.Install(w.ctx, reviewer("plugin", "1"))
	w.must(err)
	_, err = host.Install(w.ctx, reviewer("plugin", "2"))
	w.fails(err, arenaerr.Conflict)
	_, err = host.Upsert(w.ctx, reviewer("another", "2"))
	w.fails(err, arenaerr.Conflict)
	_, err = host.Upsert(w.ctx, reviewer("plugin", "x", "twin", "twin"))
	w.fails(err, arenaerr.Validation)
	old := w.adopt(host.Create(w.ctx, coding.Options{Agent: "reviewer"}))

	second, err := host.Upsert(w.ctx, reviewer("plugin", "2"))
	w.must(errors.Join(err, first.Retire()))
	fresh := w.adopt(host.Create(w.ctx, coding.Options{Agent: "reviewer"}))
	runs(old, "1")
	w.must(fresh.Close(w.ctx))
	fresh = w.adopt(host.Create(w.ctx, coding.Options{Storage: coding.Resume("", fresh.ID())}))
	runs(fresh, "2")
	w.must(old.RolloutToLatest())
	w.equal([]string{freed, host.Agents()[0].Revision}, []string{"x", "2"})
	runs(old, "2")

	w.must(errors.Join(second.Retire(), second.Retire(), old.Close(w.ctx)))
	_, err = host.Create(w.ctx, coding.Options{Agent: "reviewer"})
	w.fails(err, arenaerr.NotFound)
	runs(fresh, "2")
	w.equal(freed, "x1")
	w.must(fresh.Close(w.ctx))
	w.equal(freed, "x12")
}
