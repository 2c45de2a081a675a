package memory

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxQueryRunes = 500
	headingWeight = 3    // of a term in a title or a tag, against one in the content
	saturation    = 1.2  // BM25's k1
	lengthPenalty = 0.75 // BM25's b
)

// Search returns those of a project's and the global memories that share a term with
// query, the best first, by BM25. The query is plain text and has no operators.
func (b *Bank) Search(ctx context.Context, project, query string) ([]Memory, error) {
	if utf8.RuneCountInString(query) > maxQueryRunes {
		return nil, arenaerr.Limit.Errorf("a query may have %d characters: give a few keywords", maxQueryRunes)
	}
	terms, characters, split := map[string]bool{}, map[string]bool{}, splitter{}
	split.each(query, func(term string, partial bool) {
		if characters[term] = true; !partial {
			terms[term] = true
		}
	})
	if len(terms) == 0 {
		return nil, arenaerr.Validation.Errorf("the query has no word to look for")
	}
	memories, err := b.visible(ctx, project)
	if err != nil {
		return nil, err
	}
	documents := make([]document, len(memories))
	for i, m := range memories {
		documents[i] = split.document(m, characters)
	}
	// Single characters match too much to count unless nothing else does.
	if found := rank(documents, terms); len(found) > 0 {
		return found, nil
	}
	return rank(documents, characters), nil
}

type document struct {
	Memory
	counts        map[string]float64 // of the query's terms alone
	length, score float64
}

func rank(documents []document, terms map[string]bool) []Memory {
	total, meanLength := float64(len(documents)), 0.0
	holders := map[string]float64{}
	for _, d := range documents {
		meanLength += d.length / total
		for term := range d.counts {
			holders[term]++
		}
	}
	ordered := slices.Sorted(maps.Keys(terms)) // so that sums round alike every time
	var hits []document
	for _, d := range documents {
		for _, term := range ordered {
			if count := d.counts[term]; count > 0 {
				rarity := math.Log(1 + (total-holders[term]+0.5)/(holders[term]+0.5))
				d.score += rarity * count / (count + saturation*(1-lengthPenalty+lengthPenalty*d.length/meanLength))
			}
		}
		if d.score > 0 {
			hits = append(hits, d)
		}
	}
	slices.SortStableFunc(hits, func(a, b document) int { return cmp.Compare(b.score, a.score) })
	found := make([]Memory, len(hits))
	for i, hit := range hits {
		found[i] = hit.Memory
	}
	return found
}

// splitter turns text into terms, and remembers each word's stem for one search.
type splitter map[string]string

func (s splitter) document(m Memory, wanted map[string]bool) document {
	d := document{Memory: m, counts: map[string]float64{}}
	count := func(text string, weight float64) {
		s.each(text, func(term string, _ bool) {
			if d.length++; wanted[term] {
				d.counts[term] += weight
			}
		})
	}
	count(m.Title+" "+strings.Join(m.Tags, " "), headingWeight)
	count(m.Content+" "+m.ID, 1)
	return d
}

// each yields the stems of words and, of scripts without spaces, every pair of
// neighbours and every character. A character that is in a pair is partial.
func (s splitter) each(text string, yield func(term string, partial bool)) {
	runes := []rune(norm.NFKC.String(text))
	for len(runes) > 0 {
		class, n := classOf(runes[0]), 1
		for n < len(runes) && classOf(runes[n]) == class {
			n++
		}
		switch run := runes[:n]; class {
		case spaced:
			s.word(run, yield)
		case unspaced:
			for i := range run {
				if yield(string(run[i]), n > 1); i > 0 {
					yield(string(run[i-1:i+1]), false)
				}
			}
		}
		runes = runes[n:]
	}
}

// word yields a word, and its parts too if it is in camel case.
func (s splitter) word(word []rune, yield func(string, bool)) {
	yield(s.stem(word), false)
	start := 0
	for i := 1; i < len(word); i++ {
		if unicode.IsUpper(word[i]) && unicode.IsLower(word[i-1]) {
			yield(s.stem(word[start:i]), false)
			start = i
		}
	}
	if start > 0 {
		yield(s.stem(word[start:]), false)
	}
}

func (s splitter) stem(letters []rune) string {
	word := strings.ToLower(string(letters))
	if _, known := s[word]; !known {
		env := snowballstem.NewEnv(word)
		english.Stem(env)
		s[word] = env.Current()
	}
	return s[word]
}

type runeClass int

const (
	separator runeClass = iota
	spaced
	unspaced
)

func classOf(r rune) runeClass {
	switch {
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
		return spaced
	}
	return separator
}
