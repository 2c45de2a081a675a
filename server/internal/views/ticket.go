package views

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
)

const (
	// keyAttribute holds the key of a session's tickets, so every process on the store has it.
	keyAttribute   = "viewKey"
	maxTicketBytes = 2 << 10
)

// ticket opens one version of the view of one mount. A view can read its own.
type ticket struct {
	Session string `json:"s"`
	Widget  string `json:"w"`
	Mount   int64  `json:"m"`
	Hash    string `json:"h"`
	Expires int64  `json:"e"` // Unix seconds
}

// seal returns the ticket and its signature as one segment of a URL.
func (t ticket) seal(key string) string {
	claim, _ := json.Marshal(t) // text and numbers
	signer := hmac.New(sha256.New, []byte(key))
	signer.Write(claim)
	return base64.RawURLEncoding.EncodeToString(claim) + "." + base64.RawURLEncoding.EncodeToString(signer.Sum(nil))
}

// parseTicket reads what text claims, which is yet to be found valid.
func parseTicket(text string) (t ticket, ok bool) {
	if len(text) > maxTicketBytes {
		return t, false
	}
	encoded, _, _ := strings.Cut(text, ".")
	claim, err := base64.RawURLEncoding.DecodeString(encoded)
	ok = err == nil && json.Unmarshal(claim, &t) == nil
	return t, ok && time.Now().Unix() < t.Expires
}

func (t ticket) valid(text, key string) bool {
	return key != "" && hmac.Equal([]byte(text), []byte(t.seal(key)))
}

func storedKey(info store.Session) string { return gjson.ParseBytes(info.Attributes[keyAttribute]).Str }

// ensureKey returns a session's key, which its first view makes.
func ensureKey(ctx context.Context, session *agent.Session) (string, error) {
	key := storedKey(session.Info())
	if key != "" {
		return key, nil
	}
	err := session.Update(ctx, func(info *store.Session) (err error) {
		if key = storedKey(*info); key == "" {
			key = rand.Text()
			info.Attributes[keyAttribute], err = json.Marshal(key)
		}
		return err
	})
	return key, err
}
