//go:build !linux || !(amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	goruntime "runtime"
)

// Kernel is never made on this system.
type Kernel struct{}

// Main returns at once, since no helper is ever started.
func Main() {}

// Detect says why there is no sandbox.
func Detect() (*Kernel, error) {
	return nil, fmt.Errorf("it needs Linux on amd64 or arm64, and this is %s on %s", goruntime.GOOS, goruntime.GOARCH)
}

// Features fails.
func (*Kernel) Features() (Features, error) { return Features{}, errors.ErrUnsupported }

// Prepare fails.
func Prepare(*exec.Cmd, Plan) (io.Closer, error) { return nil, errors.ErrUnsupported }
