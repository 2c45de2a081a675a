//go:build unix

package shell

import (
	"cmp"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// typeTime is how long a write waits for a program that reads nothing.
const typeTime = 5 * time.Second

type unixTerminal struct{ *os.File }

func startOnTerminal(cmd *exec.Cmd, size Size) (*os.Process, Terminal, error) {
	blocking, device, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	defer device.Close()
	// Only a file that Go polls lets Close end a read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	err = unix.SetNonblock(fd, true)
	terminal := unixTerminal{os.NewFile(uintptr(fd), "terminal")}
	if err = cmp.Or(err, terminal.Resize(size.Columns, size.Rows)); err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setctty = device, device, device, true
		err = cmd.Start()
	}
	if err != nil {
		_ = terminal.Close()
		return nil, nil, err
	}
	return cmd.Process, terminal, nil
}

func (t unixTerminal) Write(p []byte) (int, error) {
	_ = t.SetWriteDeadline(time.Now().Add(typeTime))
	return t.File.Write(p)
}

func (t unixTerminal) Resize(columns, rows int) error {
	conn, err := t.SyscallConn()
	if err != nil {
		return err
	}
	var refused error
	err = conn.Control(func(fd uintptr) {
		refused = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(columns), Row: uint16(rows)})
	})
	return cmp.Or(err, refused)
}
