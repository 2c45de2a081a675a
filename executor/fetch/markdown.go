package fetch

import (
	"context"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// toMarkdown returns a page's title, and its main content without the site around it.
func toMarkdown(ctx context.Context, source io.Reader, address *url.URL) (title, markdown string, err error) {
	root, err := html.Parse(source)
	if err != nil {
		return "", "", err
	}
	if titles := elements(root, atom.Title); titles != nil && titles[0].FirstChild != nil {
		title = strings.Join(strings.Fields(titles[0].FirstChild.Data), " ")
	}
	for _, element := range elements(root, atom.Base) {
		if resolved, err := address.Parse(attribute(element, "href")); err == nil {
			address = resolved
		}
	}
	clean(root, address)
	if mains := elements(root, atom.Main); len(mains) == 1 && mains[0].FirstChild != nil {
		root = mains[0]
	} else if articles := elements(root, atom.Article); len(articles) == 1 && textBytes(articles[0]) > textBytes(root)/2 {
		root = articles[0]
	}
	converted, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	)).ConvertNode(root, converter.WithContext(ctx))
	return title, string(converted), err
}

// clean removes what a reader does not read, and makes addresses absolute.
func clean(parent *html.Node, address *url.URL) {
	for _, node := range slices.Collect(parent.ChildNodes()) {
		if isClutter(node) {
			parent.RemoveChild(node)
			continue
		}
		// The converter fills in every spanned cell, and a page may claim millions.
		node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return strings.HasSuffix(a.Key, "span") && len(a.Val) > 2 })
		for i, a := range node.Attr {
			if a.Key == "href" || a.Key == "src" {
				if resolved, err := address.Parse(strings.TrimSpace(a.Val)); err == nil {
					node.Attr[i].Val = resolved.String()
				}
			}
		}
		clean(node, address)
	}
}

func isClutter(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Nav, atom.Dialog, atom.Select:
		return true
	case atom.Footer:
		return node.Parent.DataAtom == atom.Body
	case atom.Img:
		return strings.HasPrefix(attribute(node, "src"), "data:")
	}
	return slices.Contains([]string{"navigation", "banner", "contentinfo"}, attribute(node, "role"))
}

func elements(root *html.Node, tag atom.Atom) (found []*html.Node) {
	for node := range root.Descendants() {
		if node.DataAtom == tag && node.Namespace == "" {
			found = append(found, node)
		}
	}
	return found
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func textBytes(root *html.Node) (count int) {
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			count += len(strings.TrimSpace(node.Data))
		}
	}
	return count
}
