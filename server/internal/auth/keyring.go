package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	"github.com/arena/arena/runtime/agent"
)

const (
	tokensAttribute = "tokens"
	tokenLifetime   = time.Hour
	grace           = time.Minute // for which a replaced token stays good
	maxKeys         = 32
)

// Token is a session's token, as its holder gets it.
type Token struct {
	Text    string
	Expires time.Time
}

// key is what is stored of a token.
type key struct {
	Hash     string    `json:"hash"`
	Expires  time.Time `json:"expires"`
	Replaced time.Time `json:"replaced,omitzero"`
	// Salt and a replaced token's text give its successor. So refreshes that race
	// all get the same token, although no token is stored.
	Salt string `json:"salt,omitempty"`
}

func (k key) retired(now time.Time) bool {
	return !k.Replaced.IsZero() && now.Sub(k.Replaced) >= grace
}

// keyring is the keys of one session, oldest first.
type keyring []key

// keyringOf returns none for a session that is not open to HTTP.
func keyringOf(attributes map[string]json.RawMessage) keyring {
	if stored := attributes[tokensAttribute]; stored != nil {
		var keys keyring
		if json.Unmarshal(stored, &keys) != nil {
			return nil
		}
		return keys
	}
	var npm struct {
		TokenHash      string
		TokenExpiresAt float64
	}
	if json.Unmarshal(attributes[agent.NPMAttribute], &npm) != nil || npm.TokenHash == "" {
		return nil
	}
	return keyring{{Hash: npm.TokenHash, Expires: time.UnixMilli(int64(npm.TokenExpiresAt)).UTC()}}
}

func (keys keyring) storeIn(attributes map[string]json.RawMessage) {
	attributes[tokensAttribute], _ = json.Marshal(keys) // strings and times
}

// find returns the key of a token that is not retired, and that expired less
// than overdue ago.
func (keys keyring) find(token string, now time.Time, overdue time.Duration) *key {
	hash := hashOf(token)
	for i, k := range keys {
		if sameHash(k.Hash, hash) && !k.retired(now) && now.Sub(k.Expires) < overdue {
			return &keys[i]
		}
	}
	return nil
}

func (keys *keyring) add(secret []byte, now time.Time) Token {
	token := Token{Text: tokenText(secret), Expires: now.Add(tokenLifetime).UTC().Truncate(time.Millisecond)}
	*keys = append(*keys, key{Hash: hashOf(token.Text), Expires: token.Expires})
	return token
}

// refresh returns the token that takes the place of one, if that one may still ask.
func (keys *keyring) refresh(token string, now time.Time, limit time.Duration) (Token, bool) {
	*keys = slices.DeleteFunc(*keys, func(k key) bool { return k.retired(now) })
	k := keys.find(token, now, limit)
	late := k != nil && !k.Replaced.IsZero()
	for k != nil && !k.Replaced.IsZero() {
		token = tokenText(successor(token, k.Salt))
		k = keys.find(token, now, limit)
	}
	if k == nil {
		return Token{}, false
	}
	// A full ring pushes out no token that was promised its minute: the newest,
	// which is then itself younger than that, serves again.
	if fresh := k.Expires.Sub(now) > tokenLifetime-grace; late || fresh && len(*keys) >= maxKeys {
		return Token{Text: token, Expires: k.Expires}, true
	}
	k.Replaced, k.Salt = now.UTC(), rand.Text()
	return keys.add(successor(token, k.Salt), now), true
}

func successor(token, salt string) []byte {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(salt))
	return mac.Sum(nil)
}

func tokenText(secret []byte) string { return base64.RawURLEncoding.EncodeToString(secret) }
