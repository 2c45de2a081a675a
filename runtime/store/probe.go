package store

import "context"

// Prober is a store that can say cheaply whether it is fit to serve.
type Prober interface {
	// Probe returns nil if the store can be reached and has a format that this
	// process may write. It writes nothing, so it does not notice a full disk.
	Probe(ctx context.Context) error
}

// Probe asks a store whether it is ready. One that is no [Prober] must answer a read.
func Probe(ctx context.Context, s Store) error {
	if prober, ok := s.(Prober); ok {
		return prober.Probe(ctx)
	}
	_, err := s.Setting(ctx, "")
	return err
}
