package credential

import (
	"context"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

const (
	operatorKey    = "credential.operator"
	operatorPrefix = "arena_operator_"
	codeLifetime   = 10 * time.Minute
)

// SignInLifetime is how long a browser stays signed in as the operator.
const SignInLifetime = 12 * time.Hour

var errBadCode = arenaerr.Unauthenticated.Errorf("this sign-in link is wrong, used already or older than ten minutes: get a new one from the server's terminal")

// Operator is the secrets of whoever runs the server: a token for programs, and
// for browsers single-use codes and the sign-ins that they buy. All are stored as
// hashes, so each is shown once.
type Operator struct {
	Settings store.Settings
}

type operatorRecord struct {
	Token   []byte `json:"tokenHash,omitempty"`
	Codes   passes `json:"codes,omitempty"`
	SignIns passes `json:"signIns,omitempty"`
}

// Rotate returns a new token; until the first call there is none. The token
// before, every code and every sign-in end at once.
func (o Operator) Rotate(ctx context.Context) (string, error) {
	return o.issue(ctx, operatorPrefix, func(record *operatorRecord, token string) error {
		*record = operatorRecord{Token: hashOf(token)}
		return nil
	})
}

// Accepts reports whether a token is the operator's.
func (o Operator) Accepts(ctx context.Context, token string) (bool, error) {
	if !strings.HasPrefix(token, operatorPrefix) {
		return false, nil
	}
	record, err := load[operatorRecord](ctx, o.Settings, operatorKey)
	return err == nil && matches(record.Token, token), err
}

// NewCode returns the secret of a sign-in link, good once and for ten minutes.
func (o Operator) NewCode(ctx context.Context) (string, error) {
	return o.issue(ctx, "", func(record *operatorRecord, code string) error {
		record.Codes = record.Codes.with(code, codeLifetime)
		return nil
	})
}

// SignIn spends a code, and returns the secret for a browser to keep. A code that
// is not good is Unauthenticated.
func (o Operator) SignIn(ctx context.Context, code string) (string, error) {
	return o.issue(ctx, "", func(record *operatorRecord, secret string) error {
		if !record.Codes.has(code) {
			return errBadCode
		}
		record.Codes, record.SignIns = record.Codes.without(code), record.SignIns.with(secret, SignInLifetime)
		return nil
	})
}

// SignedIn reports whether a browser's secret is still good.
func (o Operator) SignedIn(ctx context.Context, secret string) (bool, error) {
	record, err := load[operatorRecord](ctx, o.Settings, operatorKey)
	return err == nil && record.SignIns.has(secret), err
}

// SignOut ends one browser's sign-in.
func (o Operator) SignOut(ctx context.Context, secret string) error {
	return update(ctx, o.Settings, operatorKey, func(record *operatorRecord) error {
		record.SignIns = record.SignIns.without(secret)
		return nil
	})
}

func (o Operator) issue(ctx context.Context, prefix string, keep func(record *operatorRecord, secret string) error) (string, error) {
	secret := newSecret(prefix)
	if err := update(ctx, o.Settings, operatorKey, func(record *operatorRecord) error { return keep(record, secret) }); err != nil {
		return "", err
	}
	return secret, nil
}
