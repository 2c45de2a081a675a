package registry

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	maxQueryWords = 64
	minPrefix     = 3 // bytes of a word that may stand for a longer one

	nameWeight        = 4
	parameterWeight   = 1.5
	descriptionWeight = 1
	prefixShare       = 0.5
)

// Search returns the descriptors that share a word with query, best first. A
// tool's exact name comes first; then a word counts most in the name, less in a
// parameter's name and least in the description, and more when few tools have
// it. Case is ignored, and the start of a word matches too. Ties keep their
// order, a blank query gives all, and only a query's first 64 words count.
func Search(descriptors []Descriptor, query string) []Descriptor {
	if query = strings.TrimSpace(query); query == "" {
		return slices.Clone(descriptors)
	}
	type candidate struct {
		Descriptor
		name, parameters, description []string
		score                         float64
	}
	candidates := make([]candidate, len(descriptors))
	for i, d := range descriptors {
		parameters := gjson.GetBytes(d.Parameters, "properties.@keys").Raw
		candidates[i] = candidate{d, words(d.Name), words(parameters), words(d.Description), 0}
		if strings.EqualFold(d.Name, query) {
			candidates[i].score = math.Inf(1)
		}
	}
	terms := words(query)
	for _, term := range terms[:min(len(terms), maxQueryWords)] {
		weights := map[int]float64{}
		for i, c := range candidates {
			if weight := nameWeight*match(c.name, term) + parameterWeight*match(c.parameters, term) +
				descriptionWeight*match(c.description, term); weight > 0 {
				weights[i] = weight
			}
		}
		for i, weight := range weights {
			candidates[i].score += weight * math.Log1p(float64(len(candidates))/float64(len(weights)))
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	var found []Descriptor
	for _, c := range candidates {
		if c.score > 0 {
			found = append(found, c.Descriptor)
		}
	}
	return found
}

// match is 1 if term is among words, a share of that if it is part of one or the
// plural of one, and otherwise 0.
func match(words []string, term string) (best float64) {
	isPart := strings.HasPrefix
	if strings.ContainsFunc(term, unspaced) {
		isPart = strings.Contains
	}
	for _, word := range words {
		if word == term {
			return 1
		}
		ending, extends := strings.CutPrefix(term, word)
		if len(term) >= minPrefix && isPart(word, term) ||
			len(word) >= minPrefix && extends && (ending == "s" || ending == "es") {
			best = prefixShare
		}
	}
	return best
}

// words splits text at punctuation and at the humps of camel case. A word with
// humps is also kept whole, so that "github" finds "GitHub". Scripts written
// without spaces give every pair of neighbouring characters.
func words(text string) (found []string) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
		runes, start := []rune(field), 0
		for end := 1; end <= len(runes); end++ {
			if end < len(runes) && !startsWord(runes, end) {
				continue
			}
			if word := runes[start:end]; unspaced(word[0]) && len(word) > 2 {
				for i := range len(word) - 1 {
					found = append(found, string(word[i:i+2]))
				}
			} else {
				found = append(found, strings.ToLower(string(word)))
			}
			if end == len(runes) && start > 0 {
				found = append(found, strings.ToLower(field))
			}
			start = end
		}
	}
	return found
}

func startsWord(runes []rune, i int) bool {
	if unspaced(runes[i]) != unspaced(runes[i-1]) {
		return true
	}
	endsAcronym := i+1 < len(runes) && unicode.IsLower(runes[i+1]) // the S of HTTPServer
	return unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || endsAcronym)
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
