package app

import (
	"context"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/postgres"
	"github.com/arena/arena/runtime/store/sqlite"
)

// OpenStore opens the tenant's store: in PostgreSQL if a database is set, else in the home.
func OpenStore(ctx context.Context, settings *config.Settings) (store.Store, error) {
	url, err := settings.DatabaseURL()
	if err != nil {
		return nil, err
	}
	if url == "" {
		return sqlite.Open(ctx, settings.StorePath(), sqlite.Options{SurvivePowerLoss: settings.SurvivePowerLoss})
	}
	return postgres.Open(ctx, url, postgres.Options{Schema: settings.DatabaseSchema()})
}

// Probe implements [store.Prober].
func (s *gatedStore) Probe(ctx context.Context) error { return store.Probe(ctx, s.Store) }
