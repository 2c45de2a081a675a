package builtin

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/text"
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

// ReadFile returns the read_file tool, which reads text and images.
func ReadFile(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name: readFileName,
		Description: fmt.Sprintf("Read a file in the workspace. Text comes back as it is, without line numbers, up to %d KB; "+
			"for a part of a larger file, use a command such as grep or sed. A PNG, JPEG, GIF, WebP or BMP image is shown to you. "+
			"For any other binary file you get only its type and size.", maxReadBytes>>10),
		Parameters: json.RawMessage(pathArgsSchema),
		Hints:      registry.Hints{ReadOnly: true},
	}, readFile)
}

// openFile is a file on its way to the model.
type openFile struct {
	path      string // as given
	mediaType string
	size      int64
	content   io.Reader
}

func readFile(ctx context.Context, w *workspace.Workspace, args pathArgs) (executor.ToolResult, error) {
	file, err := w.Open(args.Path)
	if err != nil {
		return executor.ToolResult{}, err
	}
	defer file.Close()
	if onlyJudged(executor.CallFrom(ctx).Origin) {
		return reply(executor.ToolResult{}, map[string]string{"status": statusSuccess}, widget.Text{Text: "Read " + args.Path + " for a widget."})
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

	f := openFile{path: args.Path, mediaType: workspace.MediaType(args.Path, head), size: info.Size(), content: content}
	switch {
	case workspace.ImageType(head) != "":
		return f.asImage()
	case text.IsBinary(head):
		return f.asBinary()
	}
	return f.asText(text.EncodingOf(head))
}

func (f openFile) asText(encoding text.Encoding) (executor.ToolResult, error) {
	excerpt, err := encoding.Read(f.content, maxReadBytes)
	if err != nil {
		return executor.ToolResult{}, unreadable(f.path, err)
	}
	lines := strings.Count(excerpt.Text, "\n") + 1
	var warnings []string
	if excerpt.Truncated {
		warnings = append(warnings, fmt.Sprintf("Only the first %d KB are shown, ending in line %d. "+
			"Use a command such as grep, sed -n or tail for the rest.", maxReadBytes>>10, lines))
	}
	if excerpt.Replaced {
		warnings = append(warnings, fmt.Sprintf("Some bytes are not valid %s and are shown as U+FFFD. "+
			"The file may be in another encoding, which iconv can convert; writing this text back would lose them.", encoding.Name))
	}
	warning := strings.Join(warnings, " ")
	return reply(executor.ToolResult{}, struct {
		Kind      string `json:"kind"`
		Lines     int    `json:"lines"`
		Size      int64  `json:"size"`
		Content   string `json:"content"`
		Truncated bool   `json:"truncated,omitempty"`
		Warning   string `json:"warning,omitempty"`
	}{"text", lines, f.size, excerpt.Text, excerpt.Truncated, warning},
		widget.Text{Text: strings.TrimSpace(fmt.Sprintf("Read %s (%d bytes). %s", f.path, f.size, warning))})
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
