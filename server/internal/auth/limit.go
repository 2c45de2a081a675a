package auth

import (
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/httpjson"
)

// maxBudgets is how many callers a limiter remembers. Past it, the one that has
// been quiet longest starts afresh.
const maxBudgets = 10_000

// Limiter gives each caller a budget, which refills evenly over a minute.
type Limiter struct {
	perMinute int

	mu      sync.Mutex
	budgets *simplelru.LRU[string, *rate.Limiter]
}

// NewLimiter takes a positive number.
func NewLimiter(perMinute int) *Limiter {
	budgets, _ := simplelru.NewLRU[string, *rate.Limiter](maxBudgets, nil) // the size is positive
	return &Limiter{perMinute: perMinute, budgets: budgets}
}

// spend takes one from a caller's budget, or says how long to wait.
func (l *Limiter) spend(caller, what string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	budget, known := l.budgets.Get(caller)
	if !known {
		budget = rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)
		l.budgets.Add(caller, budget)
	}
	now := time.Now()
	if budget.AllowN(now, 1) {
		return nil
	}
	seconds := int(math.Ceil((1 - budget.TokensAt(now)) / float64(budget.Limit())))
	return arenaerr.RateLimited.Errorf("more than %d %s a minute: try again in %d s", l.perMinute, what, seconds).With(httpjson.RetryAfter, seconds)
}

// SpendCreation counts a session that a caller is about to create.
func (g *Guard) SpendCreation(r *http.Request, caller Caller) error {
	limiter, who := g.RemoteCreations, peer(r)
	if g.whyNotLocal(r) == "" {
		limiter = g.LocalCreations
	}
	if caller.User != "" {
		who = caller.Name()
	}
	return limiter.spend(who, "new sessions")
}

// Failed counts a wrong credential, and returns what to answer: the refusal, or
// past the budget RateLimited. Only failures come here, so they lock nobody out.
func (g *Guard) Failed(r *http.Request, credential Credential, refusal error) error {
	if err := g.Failures.spend(fmt.Sprint(peer(r), " ", credential), "failed sign-ins"); err != nil {
		return err
	}
	return refusal
}

// refuse does not count a request that tried nothing.
func (g *Guard) refuse(r *http.Request, credential Credential, refusal error) error {
	if bearer(r) == "" && r.Header["Cookie"] == nil && (credential != Client || g.Authenticator == nil) {
		return refusal
	}
	return g.Failed(r, credential, refusal)
}

// peer names the machine at the other end. What a proxy says of it is not
// believed, and an IPv6 machine has a whole /64 to choose from.
func peer(r *http.Request) string {
	parsed, _ := netip.ParseAddrPort(r.RemoteAddr) // all without an address are one
	address := parsed.Addr().Unmap()
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
