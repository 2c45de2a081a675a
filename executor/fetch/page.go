package fetch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document"
	"github.com/arena/arena/executor/internal/download"
)

const (
	maxTextBytes    = 5 << 20
	maxOtherBytes   = 25 << 20
	chunkCharacters = 8000
	maxChunks       = 250
)

// page is an address as it was at one time.
type page struct {
	url, title, warning string
	chunks              []string
	fetched             time.Time
}

func fetchPage(ctx context.Context, client *download.Client, address string) (*page, error) {
	response, err := client.Get(ctx, address, maxOtherBytes)
	if err != nil {
		return nil, err
	}
	mediaType := response.MediaType()
	if mediaType == "" || mediaType == "application/octet-stream" {
		mediaType, _, _ = strings.Cut(http.DetectContentType(response.Body), ";")
	}
	p, content := &page{url: response.URL.String()}, ""
	switch {
	case document.Type("", response.Body[:min(len(response.Body), 8)]) != "":
		var text document.Text
		text, err = document.Read(ctx, address, bytes.NewReader(response.Body), document.Options{})
		content, p.warning = text.Content, text.Warning
	case !isText(mediaType):
		err = arenaerr.Validation.Errorf("%s is %s, and only pages, text and PDFs can be read; download it with a command", address, mediaType)
	case len(response.Body) > maxTextBytes:
		err = arenaerr.Limit.Errorf("%s is larger than %d MB; download it with a command", address, maxTextBytes>>20)
	case strings.Contains(mediaType, "html"):
		if p.title, content, err = toMarkdown(ctx, textOf(response), response.URL); err != nil {
			err = arenaerr.Validation.Errorf("%s cannot be read as HTML: %w", address, err)
		}
	default:
		decoded, _ := io.ReadAll(textOf(response)) // decoders replace; they do not fail
		content = string(decoded)
	}
	if err != nil {
		return nil, err
	}
	p.title, p.fetched = fmt.Sprintf("%.300s", p.title), time.Now()
	if p.chunks, content = split(content); content != "" {
		p.warning = fmt.Sprintf("Only the first %d chunks are kept; the page goes on.", maxChunks)
	} else if strings.TrimSpace(p.chunks[0]) == "" {
		p.warning = "The page has no text. It may need JavaScript, which is not run."
	}
	return p, nil
}

func isText(mediaType string) bool {
	for _, suffix := range []string{"json", "/xml", "+xml", "yaml", "toml", "javascript"} {
		if strings.HasSuffix(mediaType, suffix) {
			return true
		}
	}
	return strings.HasPrefix(mediaType, "text/")
}

// textOf decodes the body as a browser would, except that valid UTF-8 needs no label.
func textOf(r download.Response) io.Reader {
	codec, _, certain := charset.DetermineEncoding(r.Body, r.ContentType)
	if !certain && utf8.Valid(r.Body) {
		codec = encoding.Nop
	}
	return transform.NewReader(bytes.NewReader(r.Body), unicode.BOMOverride(codec.NewDecoder()))
}

// split cuts content into chunks that join up to it again: after a paragraph, line or
// word, if one ends in a chunk's second half.
func split(content string) (chunks []string, rest string) {
	for len(chunks) < maxChunks && (content != "" || chunks == nil) {
		end := 0
		for n := 0; n < chunkCharacters && end < len(content); n++ {
			_, size := utf8.DecodeRuneInString(content[end:])
			end += size
		}
		for _, gap := range []string{"\n\n", "\n", " "} {
			if at := strings.LastIndex(content[:end], gap); end < len(content) && at > end/2 {
				end = at + len(gap)
				break
			}
		}
		chunks, content = append(chunks, strings.Clone(content[:end])), content[end:]
	}
	return chunks, content
}
