package dashscope

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
)

const (
	querySchema = `{"type": "string", "minLength": 1, "maxLength": 400, "description": "What to look for."}`

	maxFoundImageBytes = 4 << 20
	maxTriedImages     = 15
	maxSlugBytes       = 40
)

func (s *service) webSearch() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        "web_search",
		Description: "Search the web. You get titles, addresses and excerpts; read a result with fetch_page.",
		Parameters: toolkit.Object(`
			"query": `+querySchema+`,
			"depth": {"type": "string", "enum": ["1", "2", "3"], "description": "1 is quick, with up to 3 results; 2 gives 5, and 3 gives 8."}`, "query", "depth"),
		Hints: registry.Hints{ReadOnly: true},
	}, s.searchWeb)
}

func (s *service) searchWeb(ctx context.Context, args struct{ Query, Depth string }) (result, error) {
	strategy, most := "max", map[string]int{"1": 3, "2": 5, "3": 8}[args.Depth]
	if args.Depth == "1" {
		strategy = "turbo"
	}
	reply, err := s.call(ctx, "/api/v1/services/aigc/text-generation/generation", object{
		"model": s.setting("ARENA_WEB_SEARCH_MODEL", "qwen-plus"),
		"input": object{"messages": []object{{"role": "user", "content": args.Query}}},
		"parameters": object{"enable_search": true, "result_format": "message", "search_options": object{
			"forced_search": true, "enable_source": true, "enable_citation": true, "citation_format": "[<number>]", "search_strategy": strategy,
		}},
	}, nil)
	if err != nil {
		return result{}, err
	}
	results := []object{}
	for i, found := range reply.Get("output.search_info.search_results").Array() {
		if address := found.Get("url").Str; address != "" && len(results) < most {
			results = append(results, object{
				"id": cmp.Or(int(found.Get("index").Int()), i+1), "url": address,
				"title": clip(found.Get("title").Str), "description": clip(firstOf(found, "content", "snippet", "summary")),
			})
		}
	}
	return success(object{"results": results}, fmt.Sprintf("Results for %q: %d.", args.Query, len(results))), nil
}

func (s *service) imageSearch() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        "image_search",
		Description: "Find pictures on the web and save them in the workspace, under image-search/. Look at one with read_file.",
		Parameters: toolkit.Object(`
			"query": `+querySchema+`,
			"count": {"type": "integer", "minimum": 1, "maximum": 5, "description": "How many pictures to save."}`, "query", "count"),
		Hints: registry.Hints{Destructive: true}, // the same query replaces its earlier files
	}, s.searchImages)
}

type imageQuery struct {
	Query string
	Count float64
}

func (s *service) searchImages(ctx context.Context, args imageQuery) (result, error) {
	w, err := toolkit.Workspace(ctx, s.workspace)
	if err != nil {
		return result{}, err
	}
	reply, err := s.call(ctx, "/compatible-mode/v1/responses", object{
		"model": s.setting("ARENA_IMAGE_SEARCH_MODEL", "qwen3.7-plus"), "input": args.Query, "tools": []object{{"type": "web_search_image"}},
	}, nil)
	if err != nil {
		return result{}, err
	}
	listed := reply.Get(`output.#(type=="web_search_image_call").output`)
	if listed.Type == gjson.String {
		listed = gjson.Parse(listed.Str)
	}
	results, files, skipped := []object{}, []string(nil), error(nil)
	for i, found := range listed.Array() {
		if len(results) == int(args.Count) || i == maxTriedImages || ctx.Err() != nil {
			break
		}
		source := firstOf(found, "url", "original_url", "image_url", "thumbnail_url")
		image, extension, err := s.downloadImage(ctx, source, maxFoundImageBytes)
		if err != nil {
			skipped = err
			continue
		}
		rel, err := w.WriteFile(fmt.Sprintf("image-search/%s-%d.%s", slug(args.Query), len(results)+1, extension), image)
		if err != nil {
			return result{}, err
		}
		files = append(files, rel)
		results = append(results, object{
			"title": clip(found.Get("title").Str), "file_path": rel, "source_url": source, "thumbnail_url": cmp.Or(found.Get("thumbnail_url").Str, source),
		})
	}
	data := object{"results": results}
	if skipped != nil && len(results) == 0 {
		data["warning"] = "Pictures were found, but none could be saved: " + skipped.Error()
	}
	return success(data, fmt.Sprintf("Pictures saved for %q: %d.", args.Query, len(results)), files...), nil
}

// downloadImage returns a picture, and the extension for its type.
func (s *service) downloadImage(ctx context.Context, address string, limit int) (image []byte, extension string, err error) {
	response, err := s.downloads.Get(ctx, address, limit)
	if err != nil {
		return nil, "", err
	}
	switch mediaType := cmp.Or(workspace.ImageType(response.Body), response.MediaType()); mediaType {
	case "image/jpeg":
		return response.Body, "jpg", nil
	case "image/svg+xml":
		return response.Body, "svg", nil
	case "image/png", "image/gif", "image/webp", "image/bmp", "image/avif", "image/heic", "image/tiff":
		return response.Body, strings.TrimPrefix(mediaType, "image/"), nil
	default:
		return nil, "", arenaerr.Execution.Errorf("the download is %.100q, not a picture", mediaType)
	}
}

// slug names a query's files. Queries in other scripts get a checksum, or all would share one name.
func slug(query string) string {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	name = name[:min(len(name), maxSlugBytes)]
	if name == "" || strings.ContainsFunc(query, func(r rune) bool { return r > 'ɏ' }) {
		return fmt.Sprintf("%s-%08x", cmp.Or(name, "image"), crc32.ChecksumIEEE([]byte(query)))
	}
	return name
}
