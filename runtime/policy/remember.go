package policy

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/internal/redact"
	"github.com/arena/arena/runtime/store"
)

const (
	rememberedKey     = "policy.remembered"
	rememberedVersion = 1
	rememberedPrefix  = "always:"
	maxRemembered     = 1000
)

// Remembered is a rule that a person added by answering "always". It allows one
// exact call where the policy would ask, and never one that it denies.
type Remembered struct {
	Name    string    `json:"name"`
	Tool    string    `json:"tool"`
	Source  string    `json:"source,omitempty"`
	Profile string    `json:"profile,omitempty"`
	User    string    `json:"user,omitempty"`
	Summary string    `json:"summary"` // the arguments, shortened and redacted
	Hash    string    `json:"hash"`    // of the tool, source, profile, user and arguments
	By      string    `json:"by,omitempty"`
	Added   time.Time `json:"added"`
}

// memory is the stored form of all remembered rules.
type memory struct {
	Version int          `json:"version"`
	Rules   []Remembered `json:"rules"`
}

// RememberOptions describe a rule for [Remember]. All may be left out.
type RememberOptions struct {
	By      string   // who wants it
	Secrets []string // values to keep out of its summary
}

// Remember adds a rule for the request's tool, source, profile, user and arguments,
// or returns the one that there is. Past 1,000 rules it fails with the code Limit.
func Remember(ctx context.Context, settings store.Settings, request runtime.Request, options RememberOptions) (Remembered, error) {
	arguments, hash, err := fingerprint(request)
	if err != nil {
		return Remembered{}, err
	}
	rule := Remembered{
		Name: rememberedPrefix + hash[:12], Tool: request.Tool.Name, Source: request.Tool.Source,
		Profile: request.Scope.Profile, User: request.Scope.User,
		Summary: redact.Text(string(redact.JSON(arguments, options.Secrets)), options.Secrets),
		Hash:    hash, By: options.By, Added: time.Now().UTC().Truncate(time.Millisecond),
	}
	err = updateMemory(ctx, settings, func(rules []Remembered) ([]Remembered, error) {
		if existing, found := withHash(rules, hash); found {
			rule = existing
			return rules, nil
		}
		if len(rules) >= maxRemembered {
			return nil, arenaerr.Limit.Errorf("%d answers are remembered already; remove some, or write a rule in the policy file", maxRemembered)
		}
		return append(rules, rule), nil
	})
	if err != nil {
		return Remembered{}, err
	}
	return rule, nil
}

// ListRemembered returns the remembered rules, oldest first.
func ListRemembered(ctx context.Context, settings store.Settings) ([]Remembered, error) {
	stored, err := settings.Setting(ctx, rememberedKey)
	if err != nil {
		return nil, arenaerr.From(err, arenaerr.Storage)
	}
	return decodeMemory(stored)
}

// Forget removes a remembered rule. An unknown name is NotFound.
func Forget(ctx context.Context, settings store.Settings, name string) error {
	return updateMemory(ctx, settings, func(rules []Remembered) ([]Remembered, error) {
		i := slices.IndexFunc(rules, func(rule Remembered) bool { return rule.Name == name })
		if i < 0 {
			return nil, arenaerr.NotFound.Errorf("no remembered rule is named %q; list them to see their names", name)
		}
		return slices.Delete(rules, i, i+1), nil
	})
}

// recall finds the rule for a request. Any failure finds none, so the call still asks.
func recall(ctx context.Context, settings store.Settings, request runtime.Request) (Remembered, bool) {
	rules, err := ListRemembered(ctx, settings)
	if err != nil || len(rules) == 0 {
		return Remembered{}, false
	}
	_, hash, err := fingerprint(request)
	if err != nil {
		return Remembered{}, false
	}
	return withHash(rules, hash)
}

func withHash(rules []Remembered, hash string) (Remembered, bool) {
	if i := slices.IndexFunc(rules, func(rule Remembered) bool { return rule.Hash == hash }); i >= 0 {
		return rules[i], true
	}
	return Remembered{}, false
}

// fingerprint returns the arguments that count, with sorted keys, and the hash of the call.
func fingerprint(request runtime.Request) (arguments json.RawMessage, hash string, err error) {
	var value any = map[string]any{}
	if len(request.Params) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(request.Params))
		decoder.UseNumber()
		err = decoder.Decode(&value)
	}
	if object, ok := value.(map[string]any); ok && request.Tool.Source == builtinSource && request.Tool.Name == "bash" {
		delete(object, "timeout")
		if object["cwd"] == "." {
			delete(object, "cwd")
		}
		if object["network"] == false {
			delete(object, "network")
		}
	}
	arguments, encodeErr := json.Marshal(value)
	if err = errors.Join(err, encodeErr); err != nil {
		return nil, "", arenaerr.Validation.Errorf("the arguments of %s are not JSON: %w", request.Tool.Name, err)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %s",
		request.Tool.Name, request.Tool.Source, request.Scope.Profile, request.Scope.User, arguments))
	return arguments, hex.EncodeToString(sum[:]), nil
}

func updateMemory(ctx context.Context, settings store.Settings, change func([]Remembered) ([]Remembered, error)) error {
	err := settings.UpdateSetting(ctx, rememberedKey, func(stored []byte) ([]byte, error) {
		rules, err := decodeMemory(stored)
		if err != nil {
			return nil, err
		}
		if rules, err = change(rules); err != nil {
			return nil, err
		}
		return json.Marshal(memory{rememberedVersion, rules})
	})
	if err != nil {
		return arenaerr.From(err, arenaerr.Storage)
	}
	return nil
}

func decodeMemory(stored []byte) ([]Remembered, error) {
	if stored == nil {
		return nil, nil
	}
	var m memory
	err := json.Unmarshal(stored, &m)
	switch {
	case m.Version > rememberedVersion:
		return nil, arenaerr.Corrupt.Errorf("the remembered rules have format %d, from a newer Arena; upgrade to use them", m.Version)
	case err != nil || m.Version != rememberedVersion:
		return nil, arenaerr.Corrupt.Errorf("the remembered rules are damaged; remove the setting %s from the store", rememberedKey)
	}
	return m.Rules, nil
}
