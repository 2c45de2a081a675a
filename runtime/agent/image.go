package agent

import (
	"context"
	"encoding/base64"
	"io"
	"net/url"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/internal/sessionlog"
	"github.com/arena/arena/runtime/model"
)

// Image is a picture within a message: a PNG, JPEG, GIF or WebP file's bytes, or a URL.
type Image struct {
	Data []byte
	URL  string // a base64 data URI, or an http(s) address for the model's provider to fetch
}

// mapImages returns message with each image replaced, and leaves the original alone.
func mapImages(message model.Message, replace func(image string) (model.Part, error)) (_ model.Message, err error) {
	if !slices.ContainsFunc(message.Parts, func(p model.Part) bool { return p.Image != "" }) {
		return message, nil
	}
	message.Parts = slices.Clone(message.Parts)
	for i, part := range message.Parts {
		if part.Image != "" {
			if message.Parts[i], err = replace(part.Image); err != nil {
				break
			}
		}
	}
	return message, err
}

func (s *Session) storeImages(ctx context.Context, message model.Message) (model.Message, error) {
	return mapImages(message, func(image string) (model.Part, error) {
		if !strings.HasPrefix(image, "data:") {
			return model.Part{Image: image}, nil
		}
		hash, err := s.host.store.PutBlob(ctx, s.ID(), []byte(image))
		return model.Part{Image: sessionlog.ImageReference + hash}, err
	})
}

// storeImage returns the reference to an image.
func (s *Session) storeImage(ctx context.Context, mediaType string, data []byte) (string, error) {
	uri := base64.StdEncoding.AppendEncode([]byte("data:"+mediaType+";base64,"), data)
	hash, err := s.host.store.PutBlob(ctx, s.ID(), uri)
	return sessionlog.ImageReference + hash, err
}

func (s *Session) loadImage(ctx context.Context, image string) (model.Part, error) {
	hash, stored := strings.CutPrefix(image, sessionlog.ImageReference)
	if !stored {
		return model.Part{Image: image}, nil
	}
	uri, err := s.host.store.Blob(ctx, s.ID(), hash)
	return model.Part{Image: string(uri)}, err
}

// Image returns the data URI that a reference in the log stands for. Any other
// text, such as a URL, is returned as it is.
func (s *Session) Image(ctx context.Context, reference string) (string, error) {
	part, err := s.loadImage(ctx, reference)
	return part.Image, err
}

// storeInline returns what stands for an image in the log.
func (s *Session) storeInline(ctx context.Context, image Image) (_ string, err error) {
	switch {
	case (image.URL == "") == (len(image.Data) == 0):
		return "", arenaerr.Validation.Errorf("it needs either data or a URL")
	case strings.HasPrefix(image.URL, "data:"):
		_, encoded, _ := strings.Cut(image.URL, ";base64,")
		if image.Data, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return "", arenaerr.Validation.Errorf("its data URI is not in base64: %w", err)
		}
	case image.URL != "":
		address, err := url.Parse(image.URL)
		if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || len(image.URL) > maxImageURLBytes {
			return "", arenaerr.Validation.Errorf("its URL must be a data URI, or an http(s) address of at most %d bytes", maxImageURLBytes)
		}
		return address.String(), nil
	}
	mediaType := workspace.ImageType(image.Data)
	if mediaType == "" {
		return "", arenaerr.Validation.Errorf("it is not a PNG, JPEG, GIF or WebP file")
	}
	return s.storeImage(ctx, mediaType, image.Data)
}

// storeIfImage returns the reference to a file that is an image, and else "".
func (s *Session) storeIfImage(ctx context.Context, ws *workspace.Workspace, name string) (string, error) {
	file, err := ws.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	head := make([]byte, 32)
	n, _ := file.ReadAt(head, 0) // a shorter file is judged by what it has
	mediaType := workspace.ImageType(head[:n])
	if mediaType == "" {
		return "", nil
	}
	data, err := io.ReadAll(io.LimitReader(file, workspace.MaxUploadBytes))
	if err != nil {
		return "", arenaerr.Storage.Errorf("reading %s: %w", name, err)
	}
	return s.storeImage(ctx, mediaType, data)
}
