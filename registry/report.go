package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxListed   = 5    // problems in a message
	maxGathered = 1000 // problems after which the search for more ends
)

// problem is one thing wrong with a value. It has either a text or choices.
type problem struct {
	at      []string // keys and indexes from the top of the document
	text    string
	choices []string // the types or values that would do
	given   string   // the type found, when the choices are types
}

// report turns the validator's tree of errors into one message.
func report(breach *jsonschema.ValidationError, document any) *arenaerr.Error {
	problems := gather(nil, breach)
	slices.SortFunc(problems, compareProblems)
	problems = slices.CompactFunc(problems, func(a, b problem) bool { return compareProblems(a, b) == 0 })

	var lines []string
	for _, p := range problems[:min(len(problems), maxListed)] {
		if path := formatPath(p.at, document); path != "" {
			lines = append(lines, path+": "+p.wanted())
		} else {
			lines = append(lines, p.wanted())
		}
	}
	if len(problems) > maxListed {
		lines = append(lines, "and more")
	}
	return arenaerr.Validation.Errorf("%s", strings.Join(lines, "; ")).With("field", formatPath(problems[0].at, document))
}

// gather appends the problems that breach stands for.
func gather(problems []problem, breach *jsonschema.ValidationError) []problem {
	switch breach.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range breach.Causes {
			if len(problems) < maxGathered {
				problems = gather(problems, cause)
			}
		}
		return problems
	case *kind.AnyOf, *kind.OneOf:
		if len(breach.Causes) > 0 {
			return append(problems, nearestAlternative(breach)...)
		}
	}
	return append(problems, describe(breach)...)
}

// nearestAlternative returns the problems of the alternative that the sender
// most likely meant. Where all alternatives object to one field, it joins what
// each would take.
func nearestAlternative(breach *jsonschema.ValidationError) []problem {
	var all, rightKind [][]problem
	for _, cause := range breach.Causes {
		problems := gather(nil, cause)
		all = append(all, problems)
		if choicesAt(problems, breach.InstanceLocation) == nil {
			rightKind = append(rightKind, problems)
		}
	}
	if len(rightKind) > 0 {
		all = rightKind
	}
	// A field with the wrong fixed value is most likely a tag for another alternative.
	wrongTags := func(problems []problem) (count int) {
		for _, p := range problems {
			if p.choices != nil && p.given == "" && len(p.at) == len(breach.InstanceLocation)+1 {
				count++
			}
		}
		return count
	}
	nearest := slices.Clone(slices.MinFunc(all, func(a, b []problem) int {
		return cmp.Or(wrongTags(a)-wrongTags(b), len(a)-len(b))
	}))
	for i, p := range nearest {
		if p.choices == nil || !every(all, func(other []problem) bool { return choicesAt(other, p.at) != nil }) {
			continue
		}
		var joined []string
		for _, other := range all {
			for _, choice := range choicesAt(other, p.at) {
				if len(joined) <= maxChoices && !slices.Contains(joined, choice) {
					joined = append(joined, choice)
				}
			}
		}
		nearest[i].choices = joined
	}
	return nearest
}

func choicesAt(problems []problem, at []string) []string {
	for _, p := range problems {
		if p.choices != nil && slices.Equal(p.at, at) {
			return p.choices
		}
	}
	return nil
}

// compareProblems orders by path, and indexes by number.
func compareProblems(a, b problem) int {
	order := slices.CompareFunc(a.at, b.at, func(a, b string) int {
		return cmp.Or(indexDigits(a)-indexDigits(b), strings.Compare(a, b))
	})
	if order != 0 {
		return order
	}
	return strings.Compare(a.wanted(), b.wanted())
}

// indexDigits is the length of a token made of digits, and 0 for any other.
func indexDigits(token string) int {
	if strings.Trim(token, "0123456789") != "" {
		return 0
	}
	return len(token)
}

// formatPath writes at as rows[2].name. Only the document can tell an index from a key.
func formatPath(at []string, document any) string {
	var path strings.Builder
	for _, token := range at {
		array, isArray := document.([]any)
		if index, err := strconv.Atoi(token); isArray && err == nil && uint(index) < uint(len(array)) {
			fmt.Fprintf(&path, "[%d]", index)
			document = array[index]
			continue
		}
		object, _ := document.(map[string]any)
		document = object[token]
		if token == "" || strings.ContainsFunc(token, needsQuotes) {
			fmt.Fprintf(&path, "[%q]", clip(token))
		} else {
			path.WriteString("." + clip(token))
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-$@", r)
}
