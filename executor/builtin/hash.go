package builtin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

const expectedHashSchema = `{"type": "string", "description": "The hash that read_file gave. If the file has changed since, nothing is written."}`

// givesHash reports whether a result has the file's hash. A gateway client shares
// the folder with its user, so it need not ask.
func givesHash(ctx context.Context, asked bool) bool {
	return asked || executor.CallFrom(ctx).Origin.Kind == executor.FromGateway
}

func hashText(sum hash.Hash) string { return hex.EncodeToString(sum.Sum(nil)[:8]) }

func hashOf(content []byte) string {
	sum := sha256.New()
	sum.Write(content)
	return hashText(sum)
}

// withHash adds the hash of a file's new content to the data of a result.
func withHash(ctx context.Context, data map[string]string, expected string, content []byte) map[string]string {
	if givesHash(ctx, expected != "") {
		data["hash"] = hashOf(content)
	}
	return data
}

// readUnchanged returns all of a file, which must have the expected hash unless that is empty.
func readUnchanged(file io.Reader, path, expected string) ([]byte, error) {
	content, err := readWhole(file, path, maxEditBytes, "change it with a command such as sed")
	if err == nil && expected != "" && !strings.EqualFold(hashOf(content), expected) {
		return nil, arenaerr.Conflict.Errorf("%s has changed since it was read, so nothing was written; "+
			"read it again, and repeat the change with the new hash", path)
	}
	return content, err
}
