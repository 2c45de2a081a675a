package datafile

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const (
	maxExactDigits = 15 // what a float64, and so a browser, is sure to keep
	maxNumberBytes = 64
	minPhoneDigits = 8
)

func isNumber(text string) bool {
	return number(text, '.', false) != "" || number(text, ',', false) != ""
}

// number returns text as a JSON number, given the mark before its decimals, or ""
// if it is none. What looks like an identifier or has a unit is none, unless the
// text is known to be a quantity.
func number(text string, mark byte, quantity bool) string {
	if text == "" || len(text) > maxNumberBytes {
		return ""
	}
	text = width.Fold.String(text) // １２３ is 123
	sign, unsigned := cutSign(text)
	if quantity {
		if unsigned = strings.TrimFunc(unsigned, isUnit); sign == "" {
			sign, unsigned = cutSign(unsigned) // as in $-5
		}
		unsigned = strings.TrimFunc(unsigned, isUnit)
	}
	mantissa, exponent := unsigned, ""
	if at := strings.IndexAny(unsigned, "eE"); at > 0 {
		mantissa, exponent = unsigned[:at], unsigned[at:]
	}
	grouped, fraction, hasMark := strings.Cut(mantissa, string(mark))
	whole, ok := ungroup(grouped)
	if !ok || !allDigits(fraction) || fraction == "" && (hasMark || whole == "") {
		return ""
	}
	if !quantity && isIdentifier(text, whole, !hasMark && exponent == "") {
		return ""
	}
	result := sign + cmp.Or(strings.TrimLeft(whole, "0"), "0")
	if hasMark {
		result += "." + fraction
	}
	if exponent != "" {
		if power, err := strconv.Atoi(exponent[1:]); err != nil || max(power, -power)+len(whole) > 308 {
			return ""
		}
	}
	return result + exponent
}

// cutSign also knows the typographer's minus, and the accountant's (5) and 5-.
func cutSign(text string) (sign, rest string) {
	for _, minus := range [...][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if rest, ok := strings.CutPrefix(text, minus[0]); ok && strings.HasSuffix(rest, minus[1]) {
			return "-", strings.TrimSuffix(rest, minus[1])
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

func isUnit(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) }

// ungroup returns the digits of 1,234,567 or 12,34,567, whichever character parts them.
func ungroup(text string) (digits string, ok bool) {
	at := strings.IndexAny(text, ".,'’ \u00a0\u202f\u2009")
	if at < 0 {
		return text, allDigits(text)
	}
	groups := strings.Split(text, string([]rune(text[at:])[0]))
	last := len(groups) - 1
	if at == 0 || at > 3 || text[0] == '0' || len(groups[last]) != 3 {
		return "", false
	}
	for _, group := range groups[1:last] {
		if indian := len(group) == 2 && at < 3 && text[at] == ','; len(group) != 3 && !indian {
			return "", false
		}
	}
	digits = strings.Join(groups, "")
	return digits, allDigits(digits)
}

// isIdentifier knows 007, a long account number, a phone number and an IP address.
func isIdentifier(text, whole string, isInteger bool) bool {
	if strings.Count(text, ".") == 3 {
		if _, err := netip.ParseAddr(text); err == nil {
			return true
		}
	}
	return len(whole) > 1 && whole[0] == '0' ||
		isInteger && (len(whole) > maxExactDigits || text[0] == '+' && len(whole) >= minPhoneDigits)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func allDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
