//go:build !unix

package workspace

import (
	"io/fs"
	"os"
)

// keepOwner does nothing here: a new file inherits its folder's access rules.
func keepOwner(*os.File, fs.FileInfo) {}
