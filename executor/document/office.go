package document

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document/internal/ooxml"
	"github.com/arena/arena/executor/document/internal/workbook"
)

func readOffice(ctx context.Context, kind string, data []byte) (Text, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Text{}, err
	}
	var unpacked uint64
	for _, part := range archive.File { // reading one fails if it is larger than it declares
		if unpacked += min(part.UncompressedSize64, maxUnpacked+1); unpacked > maxUnpacked {
			return Text{}, arenaerr.Limit.Errorf("it unpacks to more than %d MB; split it, or export it as text or CSV", maxUnpacked>>20)
		}
	}
	if !strings.HasPrefix(kind, "xls") {
		found, err := ooxml.Read(ctx, archive, maxCharacters)
		return Text{Content: found.Content, Pages: found.Parts, PagesParsed: found.PartsRead}, err
	}
	found, err := runWorker[workbook.Result](ctx, data, "xlsx")
	if found.Fault != "" {
		err = errors.New(found.Fault)
	}
	return Text{Content: found.Content, Pages: found.Sheets, PagesParsed: found.SheetsRead, Warning: found.Warning}, err
}
