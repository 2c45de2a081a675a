package dashscope

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
)

const (
	maxInputBytes = 50 << 20 // of all pictures in a request
	maxPixels     = 40_000_000
)

func (s *service) generateImage() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        "generate_image",
		Description: "Make a picture from a description, or change and combine pictures in the workspace, and save it as a file.",
		Parameters: toolkit.Object(`
			"file_path": {"type": "string", "minLength": 1, "description": "Where to save it, ending in .png, .jpg or .jpeg."},
			"prompt": {"type": "string", "minLength": 1, "description": "What the picture shows, or how to change the given ones."},
			"images": {"type": "array", "maxItems": 10, "items": {"type": "string", "minLength": 1}, "description": "Paths of pictures to start from."}`, "file_path", "prompt"),
		Hints: registry.Hints{Destructive: true, WritesFile: "file_path", Timeout: s.taskTimeout + 2*requestTimeout},
	}, s.makeImage)
}

type imageOrder struct {
	Path   string `json:"file_path"`
	Prompt string
	Images []string
}

// target checks where a file is to go, before any money is spent on it.
func (s *service) target(ctx context.Context, given string, extensions ...string) (w *workspace.Workspace, extension string, err error) {
	if extension = strings.ToLower(path.Ext(given)); !slices.Contains(extensions, extension) {
		return nil, "", arenaerr.Validation.Errorf("file_path must end in one of %s", strings.Join(extensions, ", "))
	}
	if w, err = toolkit.Workspace(ctx, s.workspace); err != nil {
		return nil, "", err
	}
	return w, extension[1:], w.Change([]string{given}, func(*workspace.Batch) error { return nil })
}

func save(w *workspace.Workspace, given string, content []byte) (result, error) {
	rel, err := w.WriteFile(given, content)
	if err != nil {
		return result{}, err
	}
	return success(object{"file_path": given}, "Saved "+given+".", rel), nil
}

func (s *service) makeImage(ctx context.Context, args imageOrder) (result, error) {
	w, wanted, err := s.target(ctx, args.Path, ".png", ".jpg", ".jpeg")
	if err != nil {
		return result{}, err
	}
	var content []object
	room := maxInputBytes
	for _, given := range args.Images {
		picture, err := readPicture(w, given, room)
		if err != nil {
			return result{}, err
		}
		room -= len(picture)
		content = append(content, object{"image": "data:" + workspace.ImageType(picture) + ";base64," + base64.StdEncoding.EncodeToString(picture)})
	}
	parameters := object{"size": s.setting("ARENA_IMAGE_SIZE", "2K"), "n": 1, "watermark": false}
	if content == nil {
		parameters["thinking_mode"] = true
	}
	reply, err := s.call(ctx, "/api/v1/services/aigc/image-generation/generation", object{
		"model":      s.setting("ARENA_IMAGE_MODEL", "wan2.7-image-pro"),
		"input":      object{"messages": []object{{"role": "user", "content": append(content, object{"text": args.Prompt})}}},
		"parameters": parameters,
	}, map[string]string{"X-DashScope-Async": "enable"})
	if err == nil {
		reply, err = s.await(ctx, reply.Get("output.task_id").Str)
	}
	if err != nil {
		return result{}, err
	}
	address := firstOf(reply, "output.choices.0.message.content.#.image|0", "output.results.0.url")
	if address == "" {
		return result{}, arenaerr.Execution.Errorf("DashScope made no picture: %s", s.complaint(reply))
	}
	picture, got, err := s.downloadImage(ctx, address, maxMediaBytes)
	if err != nil {
		return result{}, err
	}
	return save(w, args.Path, converted(picture, got, wanted))
}

func readPicture(w *workspace.Workspace, given string, limit int) ([]byte, error) {
	file, err := w.Open(given)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	picture, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	switch {
	case err != nil:
		return nil, arenaerr.Execution.Errorf("cannot read %s: %w", given, err)
	case workspace.ImageType(picture) == "":
		return nil, arenaerr.Validation.Errorf("%s is not a PNG, JPEG, GIF, WebP or BMP picture", given)
	case len(picture) > limit:
		return nil, arenaerr.Limit.Errorf("with %s, the pictures have more than %d MB; scale them down", given, maxInputBytes>>20)
	}
	return picture, nil
}

// await returns the reply that says a task has succeeded.
func (s *service) await(ctx context.Context, task string) (gjson.Result, error) {
	if task == "" {
		return gjson.Result{}, arenaerr.Execution.Errorf("DashScope started no task; check that ARENA_IMAGE_MODEL names an image model")
	}
	for deadline := time.After(s.taskTimeout); ; {
		reply, err := s.call(ctx, "/api/v1/tasks/"+url.PathEscape(task), nil, nil)
		status := reply.Get("output.task_status").Str
		switch {
		case err != nil, status == "SUCCEEDED":
			return reply, err
		case status == "FAILED", status == "CANCELED", status == "UNKNOWN":
			return reply, arenaerr.Execution.Errorf("DashScope's task %s ended as %s: %s", task, status, s.complaint(reply))
		}
		executor.CallFrom(ctx).Progress(executor.Progress{Message: "The picture is " + strings.ToLower(status) + "."})
		select {
		case <-time.After(s.pollInterval):
		case <-deadline:
			return reply, arenaerr.Timeout.Errorf("DashScope's task %s did not end within %v; DASHSCOPE_TASK_TIMEOUT_MS sets that time", task, s.taskTimeout)
		case <-ctx.Done():
			return reply, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
		}
	}
}

// converted returns a picture in the format that its file's name promises. One that
// cannot be decoded has been paid for, and is kept as it is.
func converted(picture []byte, got, wanted string) []byte {
	size, _, err := image.DecodeConfig(bytes.NewReader(picture))
	if got == strings.Replace(wanted, "jpeg", "jpg", 1) || err != nil || int64(size.Width)*int64(size.Height) > maxPixels {
		return picture
	}
	decoded, _, err := image.Decode(bytes.NewReader(picture))
	if err != nil {
		return picture
	}
	var out bytes.Buffer
	if wanted == "png" {
		err = png.Encode(&out, decoded)
	} else {
		opaque := image.NewRGBA(decoded.Bounds())
		draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(opaque, opaque.Rect, decoded, opaque.Rect.Min, draw.Over)
		err = jpeg.Encode(&out, opaque, &jpeg.Options{Quality: 92})
	}
	if err != nil {
		return picture
	}
	return out.Bytes()
}
