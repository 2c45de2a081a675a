package client_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/client"
)

func TestAReplyThatIsTooLargeIsRefusedUnread(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "600000000")
	}))
	defer other.Close()
	_, err := must(client.New(other.URL, client.Options{})).Open(t.Context(), "a")
	if !errors.Is(err, arenaerr.Limit) || !strings.Contains(err.Error(), "512 MB") {
		t.Errorf("got %v", err)
	}
}
