// Package fetch has the fetch_page tool, which reads the public web and reaches no
// private address.
package fetch

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/download"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const (
	keptPages = 32
	// A first chunk is a wish to see the page as it is; a later one, to read on.
	firstChunkAge = 30 * time.Second
	laterChunkAge = 30 * time.Minute
)

// Options configure how the network is reached. The zero value uses the system's.
type Options struct {
	// Resolve returns the addresses of a host name.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial connects to an IP address and port that have passed the guard.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Tool returns the fetch_page tool. For PDFs, the host must call document.Main.
func Tool(options Options) *executor.Tool {
	kept, _ := lru.New[pageKey, *page](keptPages) // it fails only on a size below 1
	return toolkit.New(registry.Descriptor{
		Name: "fetch_page",
		Description: "Read a public web page as Markdown, or the text of a PDF or text file on the web. JavaScript is not run. " +
			"A long page comes in chunks: while hasMore is true, call again with the next chunkIndex.",
		Parameters: toolkit.Object(`
			"url": {"type": "string", "minLength": 1, "maxLength": 8000, "description": "An http or https address."},
			"chunkIndex": {"type": "integer", "minimum": 0, "description": "Which chunk to return. The default is 0, the first."}`, "url"),
		Hints: registry.Hints{ReadOnly: true},
	}, reader{download.NewClient(download.Options(options)), kept}.read)
}

type reader struct {
	client *download.Client
	kept   *lru.Cache[pageKey, *page]
}

// pageKey keeps one workspace's fetch from changing the chunks that another is reading.
type pageKey struct{ workspace, address string }

type arguments struct {
	URL        string  `json:"url"`
	ChunkIndex float64 `json:"chunkIndex"`
}

type chunk struct {
	URL         string `json:"url"`
	Title       string `json:"title"`
	Status      string `json:"status"`
	Content     string `json:"content"`
	HasMore     bool   `json:"hasMore"`
	ChunkIndex  int    `json:"chunkIndex"`
	TotalChunks int    `json:"totalChunks"`
	Warning     string `json:"warning,omitempty"`
}

func (r reader) read(ctx context.Context, args arguments) (result executor.Result[chunk], err error) {
	var key pageKey
	key.address, _, _ = strings.Cut(strings.TrimSpace(args.URL), "#")
	if w := workspace.FromContext(ctx); w != nil {
		key.workspace = w.Dir()
	}
	age := firstChunkAge
	if args.ChunkIndex > 0 {
		age = laterChunkAge
	}
	p, found := r.kept.Get(key)
	if !found || time.Since(p.fetched) > age {
		if p, err = fetchPage(ctx, r.client, key.address); err != nil {
			return result, err
		}
		r.kept.Add(key, p)
	}
	total := len(p.chunks)
	if args.ChunkIndex >= float64(total) {
		return result, arenaerr.Validation.Errorf("chunkIndex %v is past the end of the page, whose last chunk is %d", args.ChunkIndex, total-1)
	}
	index := int(args.ChunkIndex)
	result.Data = chunk{p.url, p.title, "success", p.chunks[index], index+1 < total, index, total, p.warning}
	result.StructuredContent = widget.Content{widget.Text{Text: fmt.Sprintf("Read %s (part %d of %d).", cmp.Or(p.title, p.url), index+1, total)}}
	return result, nil
}
