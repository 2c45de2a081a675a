package model

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

// variables reads typed settings and keeps the first complaint. An unset or
// empty variable gives the zero value.
type variables struct {
	getenv func(string) string
	err    error
}

// reject never quotes the value, which may be a secret in the wrong place.
func (v *variables) reject(name, complaint string) {
	if v.err == nil {
		v.err = arenaerr.Configuration.Errorf("%s %s", name, complaint).With("variable", name)
	}
}

func (v *variables) text(name string) string { return strings.TrimSpace(v.getenv(name)) }

// key returns the first of these variables that is set.
func (v *variables) key(names []string) string {
	for _, name := range names {
		if key := v.text(name); key != "" {
			if !fitsHeader(key) {
				v.reject(name, "holds a line break or another character that no key has")
			}
			return key
		}
	}
	return ""
}

// whole reads a number from least up, and returns forZero in place of a written 0.
func (v *variables) whole(name string, least, forZero int) int {
	text := v.text(name)
	if text == "" {
		return 0
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(n) < least {
		v.reject(name, fmt.Sprintf("must be a whole number from %d to %d", least, math.MaxInt32))
		return 0
	}
	if n == 0 {
		return forZero
	}
	return int(n)
}

func (v *variables) milliseconds(name string, forZero time.Duration) time.Duration {
	n := v.whole(name, 0, -1)
	if n < 0 {
		return forZero
	}
	return time.Duration(n) * time.Millisecond
}

func (v *variables) number(name string) *float64 {
	text := v.text(name)
	if text == "" {
		return nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		v.reject(name, "must be a number from 0 up, such as 0.7")
	}
	return &n
}

func (v *variables) boolean(name string) (value, set bool) {
	switch strings.ToLower(v.text(name)) {
	case "":
	case "1", "true", "yes", "on":
		return true, true
	case "0", "false", "no", "off":
		return false, true
	default:
		v.reject(name, "must be true or false")
	}
	return false, false
}

func (v *variables) object(name string) (fields map[string]any) {
	text := v.text(name)
	if text == "" {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // a 64-bit seed must arrive as written
	if !isJSONObject(text) || decoder.Decode(&fields) != nil {
		v.reject(name, `must be a JSON object, such as {"top_p":0.9}`)
	}
	return fields
}
