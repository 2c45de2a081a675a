package preview

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
)

// keyAttribute holds the key that signs a session's tickets. It has nothing to do
// with the session's tokens, and goes when the session does.
const keyAttribute = "previewKey"

// ticket lets its holder read one folder of a session until some time.
type ticket struct {
	folder  string // resolved
	expires time.Time
}

func keyIn(attributes map[string]json.RawMessage) (key string) {
	_ = json.Unmarshal(attributes[keyAttribute], &key) // none is empty
	return key
}

// keyOf returns a session's key, which its first preview makes.
func keyOf(ctx context.Context, session *agent.Session) (key string, err error) {
	if key = keyIn(session.Info().Attributes); key != "" {
		return key, nil
	}
	err = session.Update(ctx, func(info *store.Session) error {
		if key = keyIn(info.Attributes); key == "" {
			key = rand.Text()
			info.Attributes[keyAttribute] = json.RawMessage(strconv.Quote(key))
		}
		return nil
	})
	return key, err
}

// signed returns the ticket as one segment of a URL: expiry.folder.signature.
func (t ticket) signed(key string) string {
	claim := strconv.FormatInt(t.expires.Unix(), 10) + "." + base64.RawURLEncoding.EncodeToString([]byte(t.folder))
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(claim))
	return claim + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// verify returns the ticket that text is, if key signed exactly that and it has not expired.
func verify(text, key string) (ticket, bool) {
	expiry, rest, _ := strings.Cut(text, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	// What does not parse is not what was signed.
	seconds, _ := strconv.ParseInt(expiry, 10, 64)
	folder, _ := base64.RawURLEncoding.DecodeString(encoded)
	t := ticket{string(folder), time.Unix(seconds, 0)}
	return t, key != "" && hmac.Equal([]byte(text), []byte(t.signed(key))) && time.Now().Before(t.expires)
}
