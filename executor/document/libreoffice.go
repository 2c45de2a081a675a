package document

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
)

// convert has LibreOffice turn a DOC, PPT or XLS into its successor. It works in a
// temporary folder with a profile of its own, and in a sandbox sees no other.
func (o Options) convert(ctx context.Context, kind string, data []byte) ([]byte, error) {
	program, err := exec.LookPath(cmp.Or(o.LibreOffice, "soffice"))
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("reading a .%s file needs LibreOffice; install it, or save the file as .%[1]sx: %w", kind, err)
	}
	dir, err := os.MkdirTemp("", "arena-office-")
	if err != nil {
		return nil, cannotConvert(err)
	}
	defer os.RemoveAll(dir)
	w, err := workspace.New(dir, workspace.Options{})
	if err == nil {
		_, err = w.WriteFile("document."+kind, data)
	}
	if err != nil {
		return nil, err
	}

	profile := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(w.Dir()), "/") + "/profile"}
	cmd := exec.CommandContext(ctx, program, "-env:UserInstallation="+profile.String(), "--headless", "--norestore",
		"--convert-to", kind+"x", "--outdir", "out", "document."+kind)
	cmd.Dir = w.Dir()
	if err := o.run(cmd, w); err != nil {
		return nil, err
	}
	converted, err := w.Open("out/document." + kind + "x")
	if err != nil {
		return nil, arenaerr.Validation.Errorf("LibreOffice could not open it; it may be damaged or have a password")
	}
	defer converted.Close()
	if data, err = io.ReadAll(io.LimitReader(converted, MaxBytes+1)); len(data) > MaxBytes {
		return nil, arenaerr.Limit.Errorf("once converted it has more than %d MB; split it", MaxBytes>>20)
	}
	return data, err
}

func (o Options) run(cmd *exec.Cmd, w *workspace.Workspace) (err error) {
	if o.Sandbox != nil {
		confinement, wrapErr := o.Sandbox.Wrap(cmd, sandbox.Grant{Workspace: w, Env: []string{"HOME=" + w.Dir()}})
		if wrapErr != nil {
			return wrapErr
		}
		defer func() { err = cmp.Or(confinement.Close(), err, o.Sandbox.Forget(w)) }()
	}
	stopAsGroup(cmd)
	if err := cmd.Run(); err != nil {
		return cannotConvert(err)
	}
	return nil
}

func cannotConvert(err error) error {
	return arenaerr.Execution.Errorf("LibreOffice could not convert it; save it in a current Office format: %w", err)
}
