package app

import (
	"errors"
	"io/fs"
	"os"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/runtime/policy"
)

// loadRules reads the user's policy. Only a file that nobody named may be absent,
// and a link that leads nowhere is not absent.
func loadRules(settings *config.Settings) ([]policy.Rule, error) {
	if _, err := os.Lstat(settings.PolicyFile); errors.Is(err, fs.ErrNotExist) && !settings.PolicyNamed {
		return nil, nil
	}
	return policy.Load(settings.PolicyFile)
}
