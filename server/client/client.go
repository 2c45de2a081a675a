// Package client talks to a remote arena serve over its chat protocol. It links
// nothing of the server.
//
// A refusal by the server is an [arenaerr.Error] with the server's code, and the HTTP
// status under "status" in its context:
//
//	if errors.Is(err, arenaerr.Busy) { ... }
package client

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

const sessionsPath = "/api/chat/sessions"

// Options configure a [Client]. All may be left out.
type Options struct {
	// APIToken is the server's ARENA_TOKEN. It is sent only to create and manage sessions.
	APIToken string
	// HTTPClient is http.DefaultClient if nil. Its Timeout also cuts streams, which then reconnect.
	HTTPClient *http.Client
	// OnCredentials is told each new token, so that it can be stored. It must not use the session.
	OnCredentials func(Credentials)
	// ReconnectFor is how long a stream tries to get its connection back. Zero is 5 minutes.
	ReconnectFor time.Duration
}

// Client is a server's address. It is safe for concurrent use.
type Client struct {
	base    string
	options Options
}

// New returns a client of the server at an address such as http://127.0.0.1:3000.
func New(address string, options Options) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.RawQuery+base.Fragment != "" {
		return nil, arenaerr.Configuration.Errorf("the server's address must be like http://127.0.0.1:3000, not %.200q", address)
	}
	options.HTTPClient = cmp.Or(options.HTTPClient, http.DefaultClient)
	options.ReconnectFor = cmp.Or(options.ReconnectFor, 5*time.Minute)
	return &Client{strings.TrimRight(base.String(), "/"), options}, nil
}

// Credentials open one session. Keep them as you would a password.
type Credentials struct {
	SessionID string    `json:"sessionId"`
	Token     string    `json:"token"`
	Expires   time.Time `json:"expiresAt,omitzero"`
}

// SessionOptions tell a new session's model the user's day and place. All may be left out.
type SessionOptions struct {
	Date     string   `json:"currentDate"` // YYYY-MM-DD; empty is today on this machine
	Timezone string   `json:"timezone"`    // an IANA name; empty is UTC
	Location Location `json:"location,omitzero"`
}

// Location is where the user is.
type Location struct {
	City    string `json:"city,omitempty"`
	Region  string `json:"region,omitempty"`
	Country string `json:"country,omitempty"`
}

// Create makes a session.
func (c *Client) Create(ctx context.Context, options SessionOptions) (*Session, error) {
	options.Date, options.Timezone = cmp.Or(options.Date, time.Now().Format(time.DateOnly)), cmp.Or(options.Timezone, "UTC")
	return c.admit(ctx, "/api/chat/trigger-session", options)
}

// Open gets a further token of a session that the caller owns. Earlier ones stay good.
func (c *Client) Open(ctx context.Context, id string) (*Session, error) {
	return c.admit(ctx, sessionPath(id)+"/open", nil)
}

func (c *Client) admit(ctx context.Context, path string, body any) (*Session, error) {
	var reply struct {
		Credentials
		Given string `json:"publicAccessToken"`
	}
	if err := exchange(ctx, c.asOwner, http.MethodPost, path, body, &reply); err != nil {
		return nil, err
	}
	reply.Token = reply.Given
	c.report(reply.Credentials)
	return c.Resume(reply.Credentials), nil
}

func (c *Client) report(credentials Credentials) {
	if c.options.OnCredentials != nil {
		c.options.OnCredentials(credentials)
	}
}

// Resume returns the session of stored credentials, without asking the server. A token
// that has expired is refreshed at its first use.
func (c *Client) Resume(credentials Credentials) *Session {
	s := &Session{client: c, id: credentials.SessionID, refreshing: make(chan struct{}, 1)}
	s.credentials.Store(&credentials)
	return s
}

// Listing is a session's line in a list.
type Listing struct {
	ID      string    `json:"sessionId"`
	Title   string    `json:"title"`
	Status  string    `json:"status"`
	Created time.Time `json:"createdAt"`
	Updated time.Time `json:"updatedAt"`
}

// List yields the caller's sessions, the most recently active first.
func (c *Client) List(ctx context.Context) iter.Seq2[Listing, error] {
	return func(yield func(Listing, error) bool) {
		for cursor, more := "", true; more; more = cursor != "" {
			var page struct {
				Sessions   []Listing
				NextCursor string
			}
			if err := exchange(ctx, c.asOwner, http.MethodGet, sessionsPath+"?cursor="+url.QueryEscape(cursor), nil, &page); err != nil {
				yield(Listing{}, err)
				return
			}
			for _, listing := range page.Sessions {
				if !yield(listing, nil) {
					return
				}
			}
			cursor = page.NextCursor
		}
	}
}

func sessionPath(id string) string { return sessionsPath + "/" + url.PathEscape(id) }
