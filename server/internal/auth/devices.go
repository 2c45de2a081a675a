package auth

import (
	"slices"
	"time"
)

// A page opens its session at every load and drops the token when it closes, so
// most opened tokens are litter. The ring keeps them in the order of their last
// use, near enough, and clears from the front. The first device's is never cleared.
const (
	maxDevices = 128
	deviceRest = 7 * 24 * time.Hour // after its expiry, an opened token is kept this long
)

func (k key) device() bool { return k.Opened && !k.replaced() }

// open adds a token for a further device.
func (keys *keyring) open(now time.Time, operator bool) Token {
	*keys = slices.DeleteFunc(*keys, func(k key) bool { return k.retired(now) || k.Opened && now.Sub(k.Expires) >= deviceRest })
	if keys.count(key.device) >= maxDevices {
		// The newer half may not have had the time to be used.
		i := slices.IndexFunc((*keys)[:maxDevices/2], func(k key) bool { return k.device() && !k.Used })
		if i < 0 {
			i = slices.IndexFunc(*keys, key.device)
		}
		*keys = slices.Delete(*keys, i, i+1)
	}
	return keys.add(newSecret(), now, holder{Opened: true, Operator: operator})
}

// atRisk reports whether the use of a key is worth a write to the store.
func (keys keyring) atRisk(i int) bool {
	return keys[i].device() && (!keys[i].Used || len(keys)-i > maxDevices/2)
}

// touch notes that a token is in use.
func (keys *keyring) touch(token string) {
	if i := keys.index(token); i >= 0 {
		k := (*keys)[i]
		k.Used = true
		*keys = append(slices.Delete(*keys, i, i+1), k)
	}
}
