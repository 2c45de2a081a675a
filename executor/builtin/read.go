package builtin

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/text"
	"github.com/arena/arena/executor/builtin/internal/widgets"
	"github.com/arena/arena/executor/document"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const (
	readFileName = "read_file"

	// JSON can make six bytes of one, and the runtime takes 4 MB by default.
	maxReadBytes  = 512 << 10
	maxImageBytes = workspace.MaxUploadBytes
)

// ReadFile returns the read_file tool, which reads text, images and documents. For
// PDFs and workbooks, the host must call [document.Main].
func ReadFile(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name: readFileName,
		Description: fmt.Sprintf("Read a file in the workspace. Text comes back as it is, without line numbers, up to %d KB; "+
			"offset and limit select lines of a larger file. Of a PDF, Word, PowerPoint or Excel file you get the text. "+
			"A PNG, JPEG, GIF, WebP or BMP image is shown to you. For any other binary file you get only its type and size.", maxReadBytes>>10),
		Parameters: toolkit.Object(`
			"path": `+pathSchema+`,
			"offset": {"type": "integer", "minimum": 1, "maximum": 2000000000, "description": "The first line to read, counted from 1."},
			"limit": {"type": "integer", "minimum": 1, "maximum": 2000000000, "description": "The most lines to read."},
			"page": {"type": "integer", "minimum": 1, "maximum": 1000000, "description": "For a PDF, the first page to read."},
			"hash": {"type": "boolean", "description": "Also give a text file's hash, for expected_hash in a later edit."}`, "path"),
		Hints: registry.Hints{ReadOnly: true},
	}, options.readFile)
}

type readArgs struct {
	Path   string  `json:"path"`
	Offset float64 `json:"offset"`
	Limit  float64 `json:"limit"`
	Page   float64 `json:"page"`
	Hash   bool    `json:"hash"`
}

// openFile is a file on its way to the model.
type openFile struct {
	path      string // as given
	mediaType string
	size      int64
	content   io.Reader
	window    text.Window
}

func (o Options) readFile(ctx context.Context, w *workspace.Workspace, args readArgs) (executor.ToolResult, error) {
	file, err := w.Open(args.Path)
	if err != nil {
		return executor.ToolResult{}, err
	}
	defer file.Close()
	if origin := executor.CallFrom(ctx).Origin; onlyJudged(origin) {
		return reply(executor.ToolResult{}, map[string]string{"status": statusSuccess}, widget.Text{Text: "Read " + args.Path + " for " + origin.ID + "."})
	}
	info, err := file.Stat()
	if err != nil {
		return executor.ToolResult{}, unreadable(args.Path, err)
	}
	content := bufio.NewReaderSize(file, text.HeadBytes)
	head, err := content.Peek(text.HeadBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return executor.ToolResult{}, unreadable(args.Path, err)
	}

	f := openFile{
		path: args.Path, mediaType: workspace.MediaType(args.Path, head), size: info.Size(), content: content,
		window: text.Window{First: int(args.Offset), Lines: int(args.Limit), Bytes: maxReadBytes},
	}
	switch kind := document.Type(args.Path, head); {
	case workspace.ImageType(head) != "":
		return f.asImage()
	case kind != "":
		return f.asDocument(ctx, kind, document.Options{FirstPage: int(args.Page), LibreOffice: o.LibreOffice, Sandbox: o.Sandbox})
	case text.IsBinary(head):
		return f.asBinary()
	}
	return f.asText(ctx, text.EncodingOf(head), givesHash(ctx, args.Hash) && f.size <= maxEditBytes)
}

// onlyJudged reports whether another tool calls read_file only to have the policy
// judge a file. That needs no content, which would only fill the log.
func onlyJudged(origin executor.Origin) bool {
	return origin.Kind == executor.FromScript && slices.Contains([]string{showWidgetName, patchWidgetName, widgets.ReloadTool, searchFilesName}, origin.ID)
}

// excerpt returns the lines of content that the call asks for.
func (f openFile) excerpt(ctx context.Context, encoding text.Encoding, content io.Reader) (excerpt text.Excerpt, warning string, err error) {
	excerpt, err = encoding.Read(ctx, content, f.window)
	switch {
	case err != nil:
		return excerpt, "", unreadable(f.path, err)
	case excerpt.Text == "" && f.window.First > 1:
		return excerpt, "", arenaerr.Validation.Errorf("offset %d is past the end of %s, whose last line is %d", f.window.First, f.path, excerpt.Skipped)
	case excerpt.Truncated:
		warning = fmt.Sprintf("Only the first %d KB are shown, ending in line %d. Use offset and limit for the rest, "+
			"or a command such as cut for a longer line.", f.window.Bytes>>10, excerpt.Skipped+strings.Count(excerpt.Text, "\n")+1)
	}
	return excerpt, warning, nil
}

func (f openFile) asText(ctx context.Context, encoding text.Encoding, hashed bool) (executor.ToolResult, error) {
	sum := sha256.New()
	if hashed {
		f.content = io.TeeReader(f.content, sum)
	}
	excerpt, warning, err := f.excerpt(ctx, encoding, f.content)
	if err != nil {
		return executor.ToolResult{}, err
	}
	var hash string
	if hashed {
		if _, err := io.Copy(io.Discard, io.LimitReader(f.content, maxEditBytes)); err != nil {
			return executor.ToolResult{}, unreadable(f.path, err)
		}
		hash = hashText(sum)
	}
	if excerpt.Replaced {
		warning = strings.TrimSpace(fmt.Sprintf("%s Some bytes are not valid %s and are shown as U+FFFD. "+
			"The file may be in another encoding, which iconv can convert; writing this text back would lose them.", warning, encoding.Name))
	}
	return reply(executor.ToolResult{}, struct {
		Kind       string `json:"kind"`
		Lines      int    `json:"lines"`
		Size       int64  `json:"size"`
		Content    string `json:"content"`
		NextOffset int    `json:"next_offset,omitempty"`
		Hash       string `json:"hash,omitempty"`
		Truncated  bool   `json:"truncated,omitempty"`
		Warning    string `json:"warning,omitempty"`
	}{"text", strings.Count(excerpt.Text, "\n") + 1, f.size, excerpt.Text, excerpt.Next, hash, excerpt.Truncated, warning},
		widget.Text{Text: strings.TrimSpace(fmt.Sprintf("Read %s (%d bytes). %s", f.path, f.size, warning))})
}

func (f openFile) asDocument(ctx context.Context, kind string, options document.Options) (executor.ToolResult, error) {
	found, err := document.Read(ctx, f.path, f.content, options)
	if err != nil {
		return executor.ToolResult{}, err
	}
	f.window.Bytes = len(found.Content) + 1
	excerpt, _, err := f.excerpt(ctx, text.EncodingOf(nil), strings.NewReader(found.Content))
	if err != nil {
		return executor.ToolResult{}, err
	}
	return reply(executor.ToolResult{}, struct {
		Status      string `json:"status"`
		Path        string `json:"path"`
		MediaType   string `json:"mime_type"`
		Size        int64  `json:"size"`
		Content     string `json:"content"`
		Type        string `json:"document_type"`
		Pages       int    `json:"total_pages,omitempty"`
		PagesParsed int    `json:"pages_parsed,omitempty"`
		NextOffset  int    `json:"next_offset,omitempty"`
		Truncated   bool   `json:"truncated,omitempty"`
		Warning     string `json:"warning,omitempty"`
	}{statusSuccess, f.path, f.mediaType, f.size, excerpt.Text, kind, found.Pages, found.PagesParsed, excerpt.Next, found.Truncated, found.Warning},
		widget.Text{Text: strings.TrimSpace(fmt.Sprintf("Read the text of %s (%d bytes). %s", f.path, f.size, found.Warning))})
}

func (f openFile) asImage() (executor.ToolResult, error) {
	data, err := readWhole(f.content, f.path, maxImageBytes, "scale it down with a command first")
	if err != nil {
		return executor.ToolResult{}, err
	}
	caption := widget.Text{Text: fmt.Sprintf("Read the image %s (%s, %d bytes).", f.path, f.mediaType, len(data))}
	return reply(executor.ToolResult{Images: []executor.Image{{MediaType: f.mediaType, Data: data}}}, []widget.Text{caption}, caption)
}

func (f openFile) asBinary() (executor.ToolResult, error) {
	var warning string
	if strings.HasPrefix(f.mediaType, "text/") {
		warning = "The name suggests text, but the content is binary. If it is UTF-16 without a byte order mark, or UTF-32, convert it with iconv."
	}
	return reply(executor.ToolResult{}, struct {
		Status    string `json:"status"`
		Path      string `json:"path"`
		MediaType string `json:"mime_type"`
		Size      int64  `json:"size"`
		Warning   string `json:"warning,omitempty"`
	}{statusSuccess, f.path, f.mediaType, f.size, warning},
		widget.Text{Text: fmt.Sprintf("%s is a binary file (%s, %d bytes).", f.path, f.mediaType, f.size)})
}

// readWhole returns all of content, or advice on a file above the limit.
func readWhole(content io.Reader, path string, limit int, advice string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(content, int64(limit)+1))
	if err != nil {
		return nil, unreadable(path, err)
	}
	if len(data) > limit {
		return nil, arenaerr.Limit.Errorf("%s is larger than %d MB; %s", path, limit>>20, advice)
	}
	return data, nil
}

func unreadable(path string, err error) error {
	return arenaerr.Execution.Errorf("cannot read %s: %w", path, err)
}
