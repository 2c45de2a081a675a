package operator

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

const (
	proofPath     = "/api/proof"
	proofKey      = "proof-key"
	proofPatience = 15 * time.Second
)

// proofOf covers the server's end of the connection, so that a program on another
// port cannot pass a server's answer off as its own.
func proofOf(key []byte, challenge string, server any) []byte {
	mac := hmac.New(sha256.New, key)
	_, _ = fmt.Fprintf(mac, "%v %s", server, challenge) // a hash takes every write
	return mac.Sum(nil)
}

// prove shows that this server uses its store, and tells nothing else.
func (f *Face) prove(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	key, err := f.Host.Store().Setting(r.Context(), proofKey)
	if err != nil {
		return err
	} else if key == nil {
		return httpjson.ErrNotFound
	}
	proof := proofOf(key, r.URL.Query().Get("challenge"), r.Context().Value(http.LocalAddrContextKey))
	return httpjson.Reply(w, http.StatusOK, object{"proof": proof})
}

// Recognise has what listens at an address prove that it is a server on this store,
// before it is sent a secret. It returns the IP address and port that did.
func Recognise(ctx context.Context, settings store.Settings, address string) (string, error) {
	var key []byte
	if err := settings.UpdateSetting(ctx, proofKey, func(kept []byte) ([]byte, error) {
		if key = kept; key == nil {
			key = []byte(rand.Text())
		}
		return key, nil
	}); err != nil {
		return "", err
	}
	var server net.Addr
	ctx, cancel := context.WithTimeout(ctx, proofPatience)
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) { server = c.Conn.RemoteAddr() }})
	challenge := rand.Text()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+proofPath+"?challenge="+challenge, nil)
	if err != nil {
		return "", arenaerr.Validation.Errorf("%.200q is not a host and a port", address)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", arenaerr.NotFound.Errorf("no server answers at %s: %w", address, err)
	}
	defer response.Body.Close()
	var reply struct{ Proof []byte }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<10)).Decode(&reply) != nil || !hmac.Equal(reply.Proof, proofOf(key, challenge, server)) {
		return "", arenaerr.NotFound.Errorf("what listens at %s is not an Arena with this store", address)
	}
	return server.String(), nil
}
