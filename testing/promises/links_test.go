package promises_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

func TestTheManualsLinksResolve(t *testing.T) {
	t.Parallel()
	for _, page := range pages(t) {
		for _, destination := range destinations(t, page) {
			link, err := url.Parse(destination)
			must(t, err)
			if link.IsAbs() {
				continue
			}
			target := page
			if link.Path != "" {
				target = filepath.Join(filepath.Dir(page), link.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is no file", filepath.Base(page), destination)
			} else if link.Fragment != "" && !slices.Contains(anchors(t, target), link.Fragment) {
				t.Errorf("%s links to %s, which is no heading", filepath.Base(page), destination)
			}
		}
	}
}

func destinations(t *testing.T, page string) (all []string) {
	_, nodes := parse[ast.Node](t, page)
	for _, node := range nodes {
		switch node := node.(type) {
		case *ast.Link:
			all = append(all, string(node.Destination))
		case *ast.Image:
			all = append(all, string(node.Destination))
		}
	}
	return all
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, page string) (all []string) {
	source, headings := parse[*ast.Heading](t, page)
	for _, heading := range headings {
		words := punctuation.ReplaceAllString(strings.ToLower(string(heading.Lines().Value(source))), "")
		first := strings.ReplaceAll(words, " ", "-")
		anchor := first
		for n := 1; slices.Contains(all, anchor); n++ {
			anchor = fmt.Sprint(first, "-", n)
		}
		all = append(all, anchor)
	}
	return all
}
