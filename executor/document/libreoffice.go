package document

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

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

	if err := o.run(ctx, w, program, kind); err != nil {
		return nil, err
	}
	converted, err := w.Open("out/document." + kind + "x")
	if err != nil {
		return nil, arenaerr.Validation.Errorf("LibreOffice could not open it; it may be damaged or have a password")
	}
	defer converted.Close()
	if data, err = io.ReadAll(io.LimitReader(converted, maxBytes+1)); len(data) > maxBytes {
		return nil, arenaerr.Limit.Errorf("once converted it has more than %d MB; split it", maxBytes>>20)
	}
	return data, err
}

// exitRestart is how LibreOffice asks to be started again, once it has made a profile.
const exitRestart = 81

func (o Options) run(ctx context.Context, w *workspace.Workspace, program, kind string) (err error) {
	if o.Sandbox != nil { // the launcher insists on writing to /tmp, so start what it would
		if program, err = filepath.EvalSymlinks(program); err != nil {
			return cannotConvert(err)
		}
		program = filepath.Join(filepath.Dir(program), "soffice.bin")
		defer func() { err = cmp.Or(err, o.Sandbox.Forget(w)) }()
	}
	profile := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(w.Dir()), "/") + "/profile"}
	for range 2 {
		err = o.runIn(w, exec.CommandContext(ctx, program, "-env:UserInstallation="+profile.String(), "--headless", "--norestore",
			"--convert-to", kind+"x", "--outdir", "out", "document."+kind))
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != exitRestart {
			break
		}
	}
	return err
}

func (o Options) runIn(w *workspace.Workspace, cmd *exec.Cmd) (err error) {
	cmd.Dir, cmd.WaitDelay = w.Dir(), time.Second
	if home := "HOME=" + w.Dir(); o.Sandbox == nil {
		cmd.Env = []string{home, "PATH=" + os.Getenv("PATH")} // and none of the host's keys
	} else {
		confinement, wrapErr := o.Sandbox.Wrap(cmd, sandbox.Grant{
			Workspace: w, InertSockets: true, Env: []string{home},
			Readable: []string{"/etc/libreoffice", "/var/lib/libreoffice", "/var/spool/libreoffice"}, // where Debian keeps parts of it
		})
		if wrapErr != nil {
			return wrapErr
		}
		defer func() { err = cmp.Or(confinement.Close(), err) }()
	}
	stopAsGroup(cmd)
	if _, err = cmd.Output(); err == nil {
		return nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w %.300s", err, bytes.TrimSpace(exit.Stderr))
	}
	return cannotConvert(err)
}

func cannotConvert(err error) error {
	return arenaerr.Execution.Errorf("LibreOffice could not convert it; save it in a current Office format: %w", err)
}
