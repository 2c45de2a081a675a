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
	maxReplaced     = 31          // tokens in that minute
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
	holder
}

// holder is what a token hands down to its successor.
type holder struct {
	Opened   bool `json:"opened,omitempty"` // it is not the session's first device
	Used     bool `json:"used,omitempty"`
	Operator bool `json:"operator,omitempty"`
}

func (k key) replaced() bool { return !k.Replaced.IsZero() }

func (k key) retired(now time.Time) bool {
	return k.replaced() && now.Sub(k.Replaced) >= grace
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

// index returns the place of a token's key, whatever its age, or -1.
func (keys keyring) index(token string) int {
	hash := hashOf(token)
	return slices.IndexFunc(keys, func(k key) bool { return sameHash(k.Hash, hash) })
}

// find returns the key of a token that is not retired, and that expired less
// than overdue ago.
func (keys keyring) find(token string, now time.Time, overdue time.Duration) *key {
	if i := keys.index(token); i >= 0 && !keys[i].retired(now) && now.Sub(keys[i].Expires) < overdue {
		return &keys[i]
	}
	return nil
}

func (keys keyring) count(is func(key) bool) (n int) {
	for _, k := range keys {
		if is(k) {
			n++
		}
	}
	return n
}

func (keys *keyring) add(secret []byte, now time.Time, holder holder) Token {
	token := Token{Text: tokenText(secret), Expires: now.Add(tokenLifetime).UTC().Truncate(time.Millisecond)}
	*keys = append(*keys, key{Hash: hashOf(token.Text), Expires: token.Expires, holder: holder})
	return token
}

// refresh returns the token that takes the place of one, if that one may still ask.
func (keys *keyring) refresh(token string, now time.Time, limit time.Duration) (Token, bool) {
	*keys = slices.DeleteFunc(*keys, func(k key) bool { return k.retired(now) })
	k := keys.find(token, now, limit)
	late := k != nil && k.replaced()
	for k != nil && k.replaced() {
		token = tokenText(successor(token, k.Salt))
		k = keys.find(token, now, limit)
	}
	if k == nil {
		return Token{}, false
	}
	// A full ring pushes out no token that was promised its minute: the newest,
	// which is then itself younger than that, serves again.
	if fresh := k.Expires.Sub(now) > tokenLifetime-grace; late || fresh && keys.count(key.replaced) >= maxReplaced {
		return Token{Text: token, Expires: k.Expires}, true
	}
	k.Replaced, k.Salt = now.UTC(), rand.Text()
	return keys.add(successor(token, k.Salt), now, k.holder), true
}

func successor(token, salt string) []byte {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(salt))
	return mac.Sum(nil)
}

func newSecret() []byte {
	secret := make([]byte, 32)
	rand.Read(secret)
	return secret
}

func tokenText(secret []byte) string { return base64.RawURLEncoding.EncodeToString(secret) }
